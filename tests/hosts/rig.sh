# shellcheck shell=bash
# shellcheck disable=SC2154 # run-cases sets $checkout, and run sets $out, $err and $status.
export PYTHONDONTWRITEBYTECODE=1
make_host=$checkout/tests/hosts/make_host.py

# machine KIND: makes it, or mends it, and saves its counters in start.json.
machine() {
    kind=$1
    "$make_host" "$kind" "$kind"
    host snapshot start.json
}

host() { rdmastat --sysfs "$kind" "$@"; }

# path_of DEVICE[/PORT], or the interface @NAME
path_of() {
    case $1 in
    @*) echo "$kind/class/net/${1#@}" ;;
    */*) echo "$kind/class/infiniband/${1%/*}/ports/${1#*/}" ;;
    *) echo "$kind/class/infiniband/$1" ;;
    esac
}

# put PLACE FILE TEXT [FILE TEXT]...
put() {
    local folder
    folder=$(path_of "$1")
    shift
    for ((; $# > 0; )); do echo "$2" >"$folder/$1" && shift 2; done
}

# address_at DEVICE [INDEX HEX]: leaves it its link-local GIDs, and puts those of 10.0.HEX at INDEX and the next.
address_at() {
    local port netdev index zeros=0000:0000:0000:0000:0000
    port=$(path_of "$1/1") && netdev=$(<"$port/gid_attrs/ndevs/0")
    put "$1/1" gids/1 "$(<"$port/gids/0")" gid_attrs/ndevs/1 "$netdev" gid_attrs/types/0 'IB/RoCE v1' gid_attrs/types/1 'RoCE v2'
    for index in 2 3 4 5; do put "$1/1" "gids/$index" $zeros:0000:0000:0000; done
    (($# > 1)) || return 0
    for index in "$2" $(($2 + 1)); do put "$1/1" "gids/$index" "$zeros:ffff:0a00:$3" "gid_attrs/ndevs/$index" "$netdev"; done
    put "$1/1" "gid_attrs/types/$2" 'IB/RoCE v1' "gid_attrs/types/$index" 'RoCE v2'
}

# Four bonds, each with the address 10.0.N.5.
routed_machine() {
    local n
    machine mlx5-bond
    for n in 0 1 2 3; do address_at "mlx5_bond_$n" 2 "0${n}05"; done
    host snapshot start.json
}

take_down() { put "$1" state '1: DOWN' phys_state "${2:-2: Polling}" rate '10 Gb/sec (4X SDR)'; }

# forget PORT: as if it had never been up since the machine started.
forget() {
    local file
    for file in "$(path_of "$1")"/*counters/*; do echo 0 >"$file"; done
}

# judges EXPECTED WORD...: the status of `check WORD...`, and then each finding's check and port.
judges() {
    run host -j check "${@:2}"
    local found
    found=$(jq -r '[.findings[] | .check + if .ifname then " \(.ifname)/\(.port)" else "" end] | join(", ")' <<<"$out")
    equal "$kind: check ${*:2}" "$1" "$err$status${found:+ $found}"
}

# since EXPECTED WORD...: the same for what has happened to the machine since it was made.
since() { judges "$1" since start.json "${@:2}"; }
