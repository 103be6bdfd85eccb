# shellcheck shell=bash
# Shared by the tests of installing. Each runs in $scratch, an empty folder of its own.

: "${SOURCE_TREE:?}" "${BUILD_TREE:?}" "${VERSION:?}"
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
unset DESTDIR

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect STATUS TEXT COMMAND...: the command exits so, and prints the text on either stream.
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] ||
    fail "'${*:3}' should exit with $1 and print '$2'. It exited with $status:"$'\n'"$output"
}

# install_to PREFIX [OPTION...]
install_to() {
  cmake --install "$BUILD_TREE" --prefix "$@" >"$scratch/install.log" ||
    fail "could not install: $(tail "$scratch/install.log")"
}

# without_trees COMMAND...: runs it where the source and build trees are empty. It may be a function
# that has been exported.
without_trees() {
  local isolate=(unshare --mount)
  "${isolate[@]}" true 2>/dev/null || isolate+=(--user --map-root-user)
  if "${isolate[@]}" true 2>/dev/null; then
    # shellcheck disable=SC2016 # The inner shell expands them.
    "${isolate[@]}" bash -euo pipefail -c '
      mount -t tmpfs none "$BUILD_TREE"
      mount -t tmpfs none "$SOURCE_TREE"
      [[ ! -e $SOURCE_TREE/scenarios && ! -e $BUILD_TREE/bin ]]
      "$@"' - "$@"
  else
    # Most containers forbid namespaces. The tests still check the path of each file that is used.
    echo "WARNING: there is no mount namespace here, so the source and build trees stay in sight"
    "$@"
  fi
}

# use_hcasim COMMAND PREFIX: the main jobs work, with the files under the prefix.
use_hcasim() {
  local hcasim=$1 prefix=$2
  cd "$(mktemp -d "$scratch/work-XXXXXX")" || exit
  expect 0 "hcasim $VERSION" "$hcasim" --version
  expect 0 "They are in $prefix/share/hcasim/scenarios" "$hcasim" scenarios
  expect 0 "PASSED $prefix/share/hcasim/scenarios/basics.yaml" "$hcasim" run basics --out out
  [[ -s out/results.json ]] || fail "run wrote no results"
  ! grep -rF "$prefix" out || fail "a report holds the prefix"
  expect 0 "$prefix/libexec/hcasim/libhcasim_preload.so" "$hcasim" exec -- cat /proc/self/maps
  expect 0 mthca1 "$hcasim" exec --scenario tavor_rq_late -- ibv_devinfo
  expect 125 "is not an x86 boot image" "$hcasim" vm --kernel /bin/sh --modules . -- true
  expect 0 "1 of 1 cases passed" "$hcasim" validate --device connectx3 --case cq-full
}

export scratch
export -f fail expect use_hcasim
