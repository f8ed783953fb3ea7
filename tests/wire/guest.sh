# shellcheck shell=bash
# shellcheck disable=SC2154 # run-cases sets $checkout.
# The rig of a case that runs in the guest. Its folder is shared with the host, under the same path.
# shellcheck source=tests/lab/guest/prelude.sh
source /boot/prelude.sh
# shellcheck source=tests/wire/common.sh
source "$checkout/tests/wire/common.sh"
TMPDIR=/tmp

adapter() { echo "$1" >/sys/module/wirehca/parameters/adapter; }

# on_host FUNCTION WORD...: calls a function of host.sh through `boot`, and waits until the adapter knows the outcome.
on_host() {
    local status
    {
        flock 6
        echo "cd ${PWD@Q} && ${*@Q}" >&8
        read -r status <&8
        [[ ! -s $WIRE_SHARE/out ]] || cat "$WIRE_SHARE/out"
        [[ ! -s $WIRE_SHARE/err ]] || cat "$WIRE_SHARE/err" >&2
    } 6>/tmp/calls.lock
    [[ ! -e /sys/class/infiniband/wire0 ]] || adapter sync
    return "$status"
}
wire() { on_host wire "$@"; }
console() { on_host console "$@"; }
direct() { on_host direct "$@"; }
route_once() { on_host route_once "$@"; }
remote_sm() { on_host remote_sm "$@"; }

stop_fabric() {
    stop_simulator # Here that ends only what `background` started.
    adapter off
    on_host stop_simulator
}
trap stop_fabric EXIT

start_fabric() {
    stop_simulator
    adapter off
    cat >"$WIRE_SHARE/in"
    on_host start_fabric "$@" && adapter on && wire clear
}

on() { timeout -k 1 300 "$@"; }

background() {
    "$@" &
    daemons+=($!)
}
