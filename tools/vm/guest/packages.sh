# shellcheck shell=bash disable=SC2154 # prepare sets the folders.
# Debian's packages, unpacked into the cache.

# A checksum of the names and sizes of the current folder's files, which is quick to take.
take_inventory() { find . ! -type d ! -path ./inventory -printf '%P %s\n' | sort | cksum; }

# Programs that clean caches remove single files, and a copy of one may have been cut short.
is_whole() { (cd "$cache/$1" && [[ $(take_inventory) == "$(<inventory)" ]]) 2>/dev/null; }

# cached NAME FUNCTION: unless CACHE/NAME is whole, lets the function fill DRAFT/new, and renames
# that. So an entry that is whole needs no lock, no apt and no network.
cached() {
  local cause=
  ! is_whole "$1" || return 0
  [[ ! -e $cache/$1 ]] || cause="$cache/$1 is damaged. "
  if ! mkdir -p "$cache" 2>/dev/null || [[ ! -w $cache || -e $cache/lock && ! -w $cache/lock ]]; then
    fail "cannot write to the cache, $cache. ${cause}Set XDG_CACHE_HOME to another place"
  fi
  (
    flock 9
    ! is_whole "$1" || exit 0
    [[ -z $cause ]] || echo "hcasim: ${cause}It is fetched again" >&2
    rm -rf "$cache"/draft-*
    mkdir -p "$draft/new"
    cd "$draft" || exit
    "$2"
    (cd new && take_inventory >inventory)
    sync -f new
    [[ ! -e $cache/$1 ]] || mv -T "$cache/$1" damaged
    mv -T new "$cache/$1"
    rm -rf "$draft"
  ) 9>"$cache/lock"
}

has_apt() { command -v apt-get >/dev/null && command -v dpkg-deb >/dev/null; }

# try_download PACKAGE [APT-OPTION...]: a meta-package stands for the kernel that it depends on.
try_download() {
  local kernel
  kernel=$(apt-cache "${@:2}" depends "$1" | awk '/Depends: linux-image-/ && !n++ { print $2 }')
  apt-get "${@:2}" -qq download "${kernel:-$1}"
}

# download PACKAGE FOLDER
download() {
  # The system's package lists may be absent or stale, and only root can update those.
  local own_lists=(-o "Dir::State::Lists=$draft/lists" -o "Dir::Cache=$draft/lists/cache")
  if ! try_download "$1" &>log; then
    mkdir -p lists/partial lists/cache
    if ! { apt-get "${own_lists[@]}" -qq update && try_download "$1" "${own_lists[@]}"; } &>log; then
      fail "apt-get cannot download $1:"$'\n'"$(tail -n 5 log | sed 's/^/  /')"
    fi
  fi
  dpkg-deb -x ./*.deb "$2" || fail "cannot unpack $1 in $cache"
  rm ./*.deb
}

# link_tools BUSYBOX KMOD FOLDER
link_tools() {
  local name
  install -D "$1" "$3/busybox"
  install "$2" "$3/kmod"
  for name in depmod modinfo modprobe; do ln -s kmod "$3/$name"; done
}

unpack_tools() {
  download busybox-static files
  download kmod files
  link_tools "$(find files -type f -path '*bin/busybox')" "$(find files -type f -path '*bin/kmod')" new
}

# Sets `tools` to a folder with a static busybox, and kmod under its several names.
find_tools() {
  local busybox kmod
  if has_apt || is_whole tools; then
    cached tools unpack_tools
    tools=$cache/tools
  elif busybox=$(command -v busybox) && ! ldd "$busybox" &>/dev/null && kmod=$(command -v kmod); then
    tools=$run/tools
    link_tools "$busybox" "$kmod" "$tools"
  else
    fail "the guest needs kmod and a static busybox. They are not on PATH, nor is apt-get to fetch them"
  fi
  "$tools/kmod" --version >/dev/null ||
    fail "$tools/kmod does not run here. Delete $cache to fetch it again"
}

unpack_kernel() {
  local images release
  echo "hcasim: unpacking Debian's kernel into $cache, this once" >&2
  download linux-image-amd64 new
  images=(new/boot/vmlinuz-*)
  ((${#images[@]} == 1)) || fail "the package linux-image-amd64 led to no kernel"
  release=$(release_of_image "${images[0]}")
  echo "$release" >new/release
  [[ -d new/lib ]] || ln -s usr/lib new/lib
  "$tools/depmod" -b new "$release"

  # The host decompresses far faster than the guest, and QEMU can enter the result through PVH.
  if ! grep -qx CONFIG_PVH=y "new/boot/config-$release" ||
    ! compressed_kernel "${images[0]}" | xz -dc >new/image 2>/dev/null; then
    cp "${images[0]}" new/image
  fi
}
