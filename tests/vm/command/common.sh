# shellcheck shell=bash
# Each test is given hcasim's path, and works in a folder of its own, which also has its TMPDIR.
set -euo pipefail

hcasim=$1
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir tmp
export TMPDIR=$scratch/tmp
readonly cache=${XDG_CACHE_HOME:-$HOME/.cache}/hcasim/vm-1

fail() {
  echo "FAILED: $*" >&2
  [[ ! -f $scratch/err ]] || tail -n 120 "$scratch/err" >&2
  exit 1
}

# says TEXT: the last run's standard error has it.
says() { grep -qaF -- "$1" "$scratch/err" || fail "nothing said '$1'"; }

# expect STATUS TEXT COMMAND...
expect() {
  local status=0
  "${@:3}" >"$scratch/out" 2>"$scratch/err" </dev/null || status=$?
  ((status == $1)) || fail "status $status, not $1, from: ${*:3}"
  says "$2"
}

# The limit only keeps a failure from becoming a hang.
eventually() {
  local deadline=$((SECONDS + 300))
  until "$@"; do
    ((SECONDS < deadline)) || fail "never true: $*"
    sleep 0.1
  done
}

# Prints the live processes that descend from a run, which they show by their environment.
processes_of_runs() {
  grep -lsxzF "TMPDIR=$TMPDIR/run" /proc/[0-9]*/environ | cut -d/ -f3 || true
}

nothing_is_left() { [[ -z $(processes_of_runs) && -z $(ls -A "$TMPDIR/run") ]]; }

mkdir "$TMPDIR/run"
readonly vm=(env --default-signal "TMPDIR=$TMPDIR/run" "$hcasim" vm)

# What comes before the boot needs no real QEMU.
mkdir mock
printf '#!/bin/sh\necho "the mock was started" >&2\nexit 3\n' >mock/qemu-system-x86_64
chmod +x mock/qemu-system-x86_64
readonly mock_vm=(env "PATH=$scratch/mock:$PATH" "${vm[@]}")

# Fills the user's cache if need be, and sets release, image and tree.
find_debian_kernel() {
  expect 125 'the mock was started' "${mock_vm[@]}" -- true
  release=$(<"$cache/kernel/release")
  # shellcheck disable=SC2034 # The tests use it.
  image=$cache/kernel/boot/vmlinuz-$release
  tree=$cache/kernel/lib/modules/$release
}

# small_tree FOLDER [MODULE...]: copies those that hcasim needs, and these, with no index.
small_tree() {
  local module
  mkdir -p "$1"
  cp "$tree"/modules.{builtin,builtin.modinfo,order} "$1"
  for module in virtio_pci virtio_console 9pnet_virtio 9p overlay mlx4_ib rdma_ucm ib_umad "${@:2}"; do
    "$cache/tools/modprobe" -C /dev/null -d "$cache/kernel" -S "$release" -D "$module"
  done | sed -n 's/^insmod \(.*\.ko\) *$/\1/p' | sort -u | xargs -d '\n' cp -t "$1"
}

# path_without PROGRAM...: prints a PATH that has all of /usr/bin but these, and the mock QEMU.
path_without() {
  local folder
  folder=$(mktemp -d "$scratch/path-XXXXXX")
  cp -s /usr/bin/* "$folder" 2>/dev/null || true # some are folders, or broken links
  ln -sf "$scratch/mock/qemu-system-x86_64" "$folder"
  (cd "$folder" && rm -f "$@")
  echo "$folder"
}
