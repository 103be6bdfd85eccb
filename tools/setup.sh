# shellcheck shell=bash
# Shared by the project's scripts: installs what is missing, and builds. Everything that it prints
# goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034 # The scripts that source this file use them.
{
  build_packages=(g++ cmake ninja-build ccache libsystemc-dev libboost-dev libboost-context-dev
    libfmt-dev libcli11-dev libyaml-cpp-dev nlohmann-json3-dev libcminpack-dev libibverbs-dev
    librdmacm-dev ibverbs-utils libjs-chart.js dpkg-dev file)
  test_packages=(catch2 librapidcheck-dev tshark gtkwave ibverbs-providers
    rdmacm-utils perftest rdma-core python3-pyverbs iproute2 gdb valgrind man-db chromium
    libxml2-utils python3 python3-jsonschema yq munge slurmctld slurmd slurm-client
    qemu-system-x86 xz-utils zstd infiniband-diags iputils-ping)
  lint_packages=(clang-format clang-tidy shellcheck jq eslint node-typescript)
}

fail() {
  echo "${0##*/}: $*" >&2
  exit 2
}

# install_packages PACKAGE...
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. The equivalents of these are needed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  # Slim images leave out /usr/share/doc, where Debian keeps these.
  local keep_pyverbs_tests=(-o 'Dpkg::Options::=--path-include=/usr/share/doc/rdma-core/*')
  for package in "$@"; do
    if [[ " $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>&1)" != *' installed '* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing Debian packages: ${missing[*]}" >&2
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "sudo is missing. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  # One broken source makes the update fail, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq </dev/null >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${keep_pyverbs_tests[@]}" "${missing[@]}" </dev/null >&2 ||
    fail "could not install: ${missing[*]}"
}

# configure PRESET
configure() {
  local folder=$root/build/$1
  # CMake's cache holds absolute paths, so one from a tree that has moved is of no use.
  if [[ -f $folder/build.ninja ]] &&
    grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$folder/CMakeCache.txt"; then
    return
  fi
  cmake -S "$root" --preset "$1" --fresh --log-level=WARNING >&2 || fail "could not configure $1"
}

# build PRESET [TARGET...]
build() {
  configure "$1"
  cmake --build "$root/build/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -- "${@:2}" >&2 ||
    fail "could not build $1"
}
