# shellcheck shell=bash
# A planted fault has the same findings on the live fabric, in its snapshot and in the exporter, and `fabric diff` names it.
# A query that is under way when a link goes down is discarded there, or has no route once the manager has noticed.
by_chance=port_xmit_discards,port_rcv_switch_relay_errors

# start [LINE FOR THE CONSOLE]
start() {
    simulate < <(fat_tree 3 2 2 | wire)
    (($# == 0)) || console "$1"
    route_once
    start_manager
    manager=${daemons[-1]}
    fabric snapshot before.json
    : >log
    LD_PRELOAD=$preload rdmastat-exporter --fabric --refresh 0.2 --mad-timeout 0.1 --retries 2 \
        --ignore "$by_chance" --listen 127.0.0.1:0 2>log &
    daemons+=($!)
    await grep -q serving log
    await exports '0 '
}

# Each gives the exit status, and a sorted list of "CHECK SEVERITY NODE/PORT".
verdict() { echo "$1 $(sort -u | paste -sd ,)"; }
checked() {
    run "$@" ignore "$by_chance"
    jq -r '.findings[] | "\(.check) \(.severity) \(.node // "")/\(.port // "")"' <<<"$out" | verdict "$status"
}
exported() {
    curl -fs "$(grep -o 'http://.*' log)" >metrics
    awk -F '"' '/^rdma_fabric_check_findings/ && $4 != "note" { print $2, $4, $6 "/" $12 }' metrics |
        verdict "$(awk '$1 == "rdma_fabric_check_status" { print $2 }' metrics)"
}
exports() { [[ $(exported) == "$1" ]]; }
live() { checked fabric -j check since before.json; }
is_live() { [[ $(live) == "$1" ]]; }

# agree FAULT VERDICT CHANGES. The subnet manager and the exporter take their time to see it.
agree() {
    await is_live "$2" || true
    equal "$1, live" "$2" "$(live)"
    fabric snapshot after.json
    equal "$1, from its snapshot" "$2" "$(checked rdmastat -j fabric check from after.json since before.json)"
    await exports "$2" || true
    equal "$1, in the exporter" "$2" "$(exported)"
    equal "$1, in diff" "$3" \
        "$(rdmastat -j fabric diff before.json after.json 2>/dev/null |
            jq -r --arg left_out "$by_chance" '.[] | select(.counter | IN($left_out | split(",")[]) | not) |
                "\(.change) \(.node // "")/\(.port // "")"' | paste -sd ,)"
}

start
agree 'a healthy fabric' '0 ' ''
console 'PerformanceSet "leaf0"[3] PortCounters.SymbolErrorCounter=2'
agree 'symbol errors' '1 counter warning leaf0/3' 'counter leaf0/3'

start
console 'Unlink "leaf1"[2]'
agree "a host's cable" '2 link-state critical leaf1/2' 'node h3 mlx5_0/1'

start
console 'Unlink "leaf1"[3]'
agree 'an uplink' '2 link-state critical leaf1/3' 'cable spine0/2'
console 'PerformanceSet "leaf1"[3] PortCounters.SymbolErrorCounter=9'
agree 'the errors that brought it down' '2 counter warning leaf1/3,link-state critical leaf1/3' 'cable spine0/2,counter leaf1/3'

start
console 'Unlink "leaf2"'
agree 'a dead leaf' "2 $(printf 'link-state critical leaf2/%s\n' 1 2 3 4 | paste -sd ,)" \
    'node leaf2/,node h4 mlx5_0/1,node h5 mlx5_0/1,cable spine0/3,cable spine1/3'

start
console 'Unlink "leaf1"[2]'
console 'Unlink "leaf2"[2]'
console 'Link "h3"[1] "leaf2"[2]'
console 'Link "h5"[1] "leaf1"[2]'
agree 'two swapped cables' '1 change warning h3 mlx5_0/1,change warning h5 mlx5_0/1' 'cable h3 mlx5_0/1,cable h5 mlx5_0/1'

start
console 'Guid "h3" 0x2c90300beef00'
console 'Guid "h3"[1] 0x2c90300beef01'
agree 'a replaced adapter' '1 change warning h3 mlx5_0/' 'node h3 mlx5_0/1,node h3 mlx5_0/1'
console 'PerformanceSet "h3"[1] PortCounters.SymbolErrorCounter=2'
contains 'errors of unknown age do not pass' '3 *counter unknown h3 mlx5_0/1' "$(live)"

start 'Unlink "leaf1"[3]'
console 'PerformanceSet "leaf1"[3] PortCounters.LinkDownedCounter=100'
agree 'flaps of a link that is down whenever it is read' '2 counter critical leaf1/3' 'counter leaf1/3'

start 'Unlink "leaf1"[2]'
console 'ReLink "leaf1"[2]'
agree 'a repaired link' '0 ' 'node h3 mlx5_0/1'

start
kill "$manager"
agree 'a dead manager' '2 subnet-manager critical /' 'manager /'
