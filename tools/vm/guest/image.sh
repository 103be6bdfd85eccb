# shellcheck shell=bash
# Reads a bzImage's header, which Linux describes in Documentation/x86/boot.rst.

readonly setup_sectors_at=0x1f1 magic_at=0x202 version_at=0x20e payload_at=0x248 payload_size_at=0x24c
readonly sector=512

# number_at FILE OFFSET BYTES
number_at() { od -An -j "$2" -N "$3" -t "u$3" -- "$1" | tr -d ' '; }

# bytes_at FILE OFFSET BYTES
bytes_at() { dd if="$1" iflag=skip_bytes,count_bytes bs=1M skip=$(($2)) count=$(($3)) status=none; }

# payload_offset IMAGE: where the compressed kernel starts.
payload_offset() {
  echo $((($(number_at "$1" $setup_sectors_at 1) + 1) * sector + $(number_at "$1" $payload_at 4)))
}

# release_of_image IMAGE: prints what `uname -r` would.
release_of_image() {
  local version
  [[ -e $1 ]] || fail "--kernel: $1 does not exist"
  [[ -f $1 && -r $1 ]] || fail "--kernel: $1 is not a file that you can read"
  [[ $(bytes_at "$1" $magic_at 4 | tr -d '\0') == HdrS ]] ||
    fail "--kernel: $1 is not an x86 boot image. Give a vmlinuz, or a build's arch/x86/boot/bzImage"
  if (($(stat -Lc %s -- "$1") < payload_size_at + 4)) ||
    (($(stat -Lc %s -- "$1") < $(payload_offset "$1") + $(number_at "$1" $payload_size_at 4))); then
    fail "--kernel: $1 is cut short"
  fi
  version=$(bytes_at "$1" "sector + $(number_at "$1" $version_at 2)" 128 | tr '\0' ' ')
  [[ $version =~ ^[0-9][[:alnum:].+~_-]* ]] || fail "--kernel: $1 does not say which version it is"
  echo "${BASH_REMATCH[0]}"
}

# compressed_kernel IMAGE: prints the payload, less the size that is appended to it.
compressed_kernel() {
  bytes_at "$1" "$(payload_offset "$1")" "$(number_at "$1" $payload_size_at 4) - 4"
}
