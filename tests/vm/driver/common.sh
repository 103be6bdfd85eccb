# shellcheck shell=bash
# For scripts that load and unload the drivers of a guest.
set -euo pipefail

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

[[ ${HCASIM_VM:-} == 1 ]] || fail "run this under hcasim vm --no-drivers"
dmesg --clear

# The kernel's remarks on its timers only mean that the host is busy. A script may add to these.
harmless='hrtimer:|clocksource:'

# eventually WHAT COMMAND...
eventually() {
  local deadline=$((SECONDS + 180))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "waited in vain until $1"
    sleep 0.2
  done
}

ports_are_active() {
  local device
  for device in mlx4_0 mlx4_1; do
    grep -qs ACTIVE /sys/class/infiniband/$device/ports/1/state || return
  done
}

# load_drivers MLX4_CORE-OPTION...
load_drivers() {
  modprobe mlx4_core "$@"
  modprobe mlx4_ib
  eventually "both ports are active" ports_are_active
}

# This is stricter than --strict: a driver's own complaint has no stack trace, and counts too.
unload_drivers() {
  local complaints
  rmmod mlx4_ib mlx4_core
  [[ -z $(ls /sys/class/infiniband) ]] || fail "a device outlived its driver"
  complaints=$(dmesg --level=emerg,alert,crit,err,warn)
  if [[ -n $complaints ]] && grep -vE "$harmless" <<<"$complaints"; then
    fail "the kernel complained"
  fi
}
