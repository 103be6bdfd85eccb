# shellcheck shell=bash disable=SC2154 # prepare sets the folders and the kernel's release.
# The modules that the guest will find in /lib/modules.

readonly module_names=(\( -name '*.ko' -o -name '*.ko.xz' -o -name '*.ko.zst' -o -name '*.ko.gz' \))

check_folder() {
  [[ -e $1 ]] || fail "--modules: $1 does not exist"
  [[ -d $1 && -r $1 ]] || fail "--modules: $1 is not a folder that you can read"
}

is_tree() { [[ -f $1/modules.builtin || -f $1/modules.dep || -f $1/modules.order ]]; }

# find_tree FOLDER: prints the kernel's /lib/modules/RELEASE, which is the folder or lies in it.
find_tree() {
  local tree others=()
  check_folder "$1"
  for tree in "$1"/{lib/modules/,usr/lib/modules/,modules/,}"$release" "$1"; do
    if is_tree "$tree"; then realpath -- "$tree" && return; fi
  done
  for tree in "$1"/{lib/modules/,modules/,}[0-9]*; do
    if is_tree "$tree"; then others+=("${tree##*/}"); fi
  done
  ((${#others[@]} == 0)) || fail "--modules: $1 has modules for ${others[*]}, but the kernel is $release"
  fail "--modules: $1 is not a /lib/modules/$release, and holds none. 'make modules_install' makes one"
}

unpack_module() {
  case $1 in
    *.xz) "$tools/busybox" xzcat "$1" ;;
    *.gz) "$tools/busybox" zcat "$1" ;;
    *.zst) zstd -qdc <"$1" || fail "cannot unpack $1 with zstd" ;;
    *) cat "$1" ;;
  esac
}

# check_release FILE NAME-TO-SHOW
check_release() {
  local magic
  magic=$("$tools/modinfo" -F vermagic "$1" 2>/dev/null) || true
  [[ -n $magic ]] || fail "--modules: $2 is not a kernel module"
  [[ ${magic%% *} == "$release" ]] ||
    fail "--modules: $2 was built for ${magic%% *}, but the kernel is $release"
}

# Debian's kmod cannot read gzip.
replace_if_gzip() {
  [[ $1 == *.gz ]] || return 0
  unpack_module "$1" >"${1%.gz}" || fail "--modules: cannot unpack $(realpath "$1")"
  rm "$1"
}

# add_modules FOLDER TREE: each module in the folder takes the place of its namesake in the tree.
add_modules() {
  local file files name
  check_folder "$1"
  mapfile -d '' files < <(find "$(realpath -- "$1")" -xtype f "${module_names[@]}" -print0 | sort -z)
  ((${#files[@]} > 0)) || fail "--modules: $1 holds no modules (*.ko)"
  mkdir -p "$2/given"
  for file in "${files[@]}"; do
    name=${file##*/}
    rm -f "$2/given/${name%.ko*}".ko*
    ln -s "$file" "$2/given/$name"
    replace_if_gzip "$2/given/$name"
    check_release "$2/given/${name%.gz}" "$file"
  done
}

# The guest has its own /run, so a link into the host's would lead nowhere.
copy_links_into_run() {
  local link
  while IFS= read -rd '' link; do
    cp --remove-destination "$(realpath "$link")" "$link"
  done < <(find "$1" -lname '/run/*' -xtype f -print0)
}

# arrange_modules TREE [FOLDER...] makes RUN/lib/modules/RELEASE. A tree that is not ready for
# modprobe is copied as links, since the user's own must not change.
arrange_modules() {
  local tree=$1 arranged=$run/lib/modules/$release folder file
  shift
  mkdir -p "${arranged%/*}"
  if (($# == 0)) && [[ -f $tree/modules.dep.bin && -f $tree/modules.dep ]] &&
    [[ -z $(find "$tree/" \( -name '*.ko.gz' -o "${module_names[@]}" -newer "$tree/modules.dep" \) \
      -print -quit) ]]; then
    ln -s "$tree" "$arranged"
    return
  fi
  cp -rs --no-preserve=mode "$tree/." "$arranged"
  while IFS= read -rd '' file; do
    replace_if_gzip "$file"
  done < <(find "$arranged" -name '*.ko.gz' -print0)
  for folder in "$@"; do add_modules "$folder" "$arranged"; done
  copy_links_into_run "$arranged"
  echo 'search given updates extra built-in' >"$run/depmod.conf"
  "$tools/depmod" -C "$run/depmod.conf" -b "$run" "$release" 2>"$run/depmod.log" ||
    fail "--modules: depmod failed: $(<"$run/depmod.log")"
}

# files_to_load MODULE...: prints their files and those that they need, in the order of loading.
files_to_load() {
  local module verb file steps=''
  for module in "$@"; do
    steps+=$("$tools/modprobe" -C /dev/null -d "$run" -S "$release" -D "$module" 2>/dev/null)$'\n' ||
      fail "the guest needs $module, which is neither among the modules of $release nor built in"
  done
  while read -r verb file; do
    [[ $verb == insmod ]] || continue
    file=${file%.ko*}$(grep -oE '^\.ko(\.[a-z]+)?' <<<".ko${file##*.ko}") # less any options
    check_release "$file" "$(realpath -m "$file")"
    echo "$file"
  done < <(awk '!seen[$0]++' <<<"$steps")
}
