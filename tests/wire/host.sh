# shellcheck shell=bash
# shellcheck disable=SC2154 # The script that sources this sets $checkout.
# The rig of a case that runs with the preload. With $cable set, it is what a case in the guest calls on the host.
# shellcheck source=tests/wire/common.sh
source "$checkout/tests/wire/common.sh"
copy_function on direct
copy_function console simulator_console
copy_function route_once simulator_route_once

# start_fabric [--unrouted] <TOPOLOGY: replaces the fabric and the wire.
start_fabric() {
    local front
    simulate || return
    entrance=$IBSIM_SOCKNAME-wire
    if [[ ${cable-} ]]; then front=(guest "$cable"); else front=(preload "$entrance"); fi
    mkfifo "$OSM_TMP_DIR"/{orders,answers}
    PYTHONPATH=$checkout/tests/wire python3 -B -m relay "${front[@]}" <"$OSM_TMP_DIR/orders" >"$OSM_TMP_DIR/answers" &
    daemons+=($!)
    exec 7>"$OSM_TMP_DIR/orders" 8<"$OSM_TMP_DIR/answers"
    wire clear || return
    # shellcheck disable=SC2119 # Its options are for cases.
    [[ ${1-} == --unrouted ]] || route_once
}

# wire WORD...: gives the relay a command, and prints its answer.
wire() {
    local line
    echo "$*" >&7
    while IFS= read -r line <&8; do
        case $line in
        .[01]) return "${line#.}" ;;
        wire:*) echo "$line" >&2 ;;
        *) echo "$line" ;;
        esac
    done
    echo 'wire: the relay has ended' >&2
    return 3
}

on() { IBSIM_SOCKNAME=$entrance direct "$@"; }

background() {
    IBSIM_SOCKNAME=$entrance LD_PRELOAD=$preload "$@" &
    daemons+=($!)
}

# The relay remembers which node each address leads to, and these can change that.
console() { simulator_console "$1" && wire forget; }
# shellcheck disable=SC2120 # Its options are for cases.
route_once() { entrance=$IBSIM_SOCKNAME simulator_route_once "$@" && wire forget; }
remote_sm() { SIM_HOST=$1 start_manager "${@:2}" && wire forget; }
