# shellcheck shell=bash
# Functions that a job can call in the guest; README.md describes them.
unset BASH_ENV

# lab PARAMETER [VALUE]: reads or writes a parameter of the driver.
lab() {
    local file=/sys/module/labhca/parameters/$1
    if (($# > 1)); then echo "$2" >"$file"; else echo "$(<"$file")"; fi
}

# roce NAME: a Soft-RoCE link on the first free ethN, which gets the address 192.0.2.N.
roce() {
    local n=1 type=dummy
    while [[ -e /sys/class/net/eth$n ]]; do n=$((n + 1)); done
    if [[ $1 == lab* ]]; then type=labnet; fi
    ip -batch - <<END && /usr/bin/rdma link add "$1" type rxe netdev "eth$n"
link add eth$n type $type
address add 192.0.2.$n/32 dev eth$n
link set eth$n up
END
}

# lab_write_port PARAMETER DEVICE[/PORT] NAME VALUE
lab_write_port() {
    local port=1
    if [[ $2 == */* ]]; then port=${2#*/}; fi
    lab "$1" "${2%/*} $port $3 $4"
}

# plant DEVICE[/PORT] COUNTER N: adds N to a hw, port or ethtool counter. A negative N lowers it.
plant() {
    local amount
    printf -v amount %u "$3" && lab_write_port plant "$1" "$2" "$amount"
}

# plant_set DEVICE CNTN COUNTER N: adds N to a hw counter of one QP counter set.
plant_set() { lab plant_set "$*"; }

# slow DEVICE MICROSECONDS: the delay of this device's queries, in place of `lab delay_us`.
slow() { lab_write_port setting "$1" delay_us "$2"; }

# set_port DEVICE[/PORT] WORD...: the state, width or speed of a device without verbs.
set_port() {
    # The values are those of the kernel's ib_port_state, ib_port_width and ib_port_speed.
    local -A settings=(
        [DOWN]='state 1' [INIT]='state 2' [ARMED]='state 3' [ACTIVE]='state 4'
        [1X]='width 1' [2X]='width 16' [4X]='width 2' [8X]='width 4' [12X]='width 8'
        [SDR]='speed 1' [DDR]='speed 2' [QDR]='speed 4' [FDR10]='speed 8' [FDR]='speed 16'
        [EDR]='speed 32' [HDR]='speed 64' [NDR]='speed 128'
    )
    local word setting
    for word in "${@:2}"; do
        setting=${settings[$word]:?"expected one of ${!settings[*]}"}
        lab_write_port setting "$1" "${setting% *}" "${setting#* }" || return
    done
}

# pingpong DEVICE [N]: N round trips of 4 KiB between two real RC queue pairs of that device.
pingpong() {
    local options=(-d "$1" -g 1 -n "${2:-100}") server
    ibv_rc_pingpong "${options[@]}" >/dev/null &
    server=$!
    until [[ $(ss -Hltn 'sport = 18515') ]]; do kill -0 "$server" || return; done
    ibv_rc_pingpong "${options[@]}" 127.0.0.1 && wait "$server"
}

# unprivileged COMMAND...: runs it as nobody.
unprivileged() { setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; }

# lab_reset: back to no devices and the driver's defaults. Waits for whoever still holds a device.
lab_reset() {
    local path
    lab delay_us 0
    lab failing ''
    lab step 0
    if [[ $(</sys/module/ib_core/parameters/netns_mode) == N ]]; then
        # The mode changes once the last namespace has gone, and its devices have come back.
        ip -all netns delete
        until /usr/bin/rdma system set netns shared 2>/dev/null; do sleep 0.1; done
    fi
    for path in /sys/class/infiniband/*; do
        if [[ -e $path ]]; then lab remove "${path##*/}"; fi
    done
    for path in /sys/class/net/{team,eth}*; do
        if [[ -e $path ]]; then ip link delete "${path##*/}"; fi
    done
    lab queries 0
}
