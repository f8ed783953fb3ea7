# shellcheck shell=bash
# Each check finds its planted fault and nothing else, and all are silent on a healthy fabric.

# finds 'STATUS FINDING; ...' WORD...: a finding is its check, node, port and peer, as far as it has them.
finds() {
    run fabric -j check "${@:2}"
    contains "check ${*:2}" "<$1>" "<$status $err$(jq -r '[.findings[] | [.check, .node, .port, .peer | values | tostring]
        | join(" ")] | join("; ")' <<<"$out" | sed 's/ mlx5_0//g')>"
}
tree() { simulate < <({ fat_tree 3 4 2 | sed "${1:-}"; } | wire | sed "${2:-}") && route_once "${@:3}"; }
quick=(interval 0 skip subnet-manager)

tree
finds '2 subnet-manager' interval 0
start_manager
fabric topology >healthy.net
finds '0 ' all topology healthy.net threshold all interval 0.05 output reports
finds '0 ' since reports/snapshot.json topology reports/topology.txt
sed '/guid=/d; s/#.*//' simulated.net >names.net
finds '0 ' only topology topology names.net
equal 'the reports' 'ok' "$(jq -r .status reports/check.json)"

tree
fabric snapshot before.json
console 'PerformanceSet "leaf0"[3] PortCounters.SymbolErrorCounter=6000'
finds '0 ' "${quick[@]}"
finds '2 counter leaf0 3 h2' "${quick[@]}" -P SymbolErrorCounter=5999
finds '1 counter leaf0 3 h2' "${quick[@]}" -P SymbolErrorCounter=5999 severity counter=warning
finds '0 ' "${quick[@]}" -P all=6000
# A limit on the size of files stands in for a full disk.
out=$(ulimit -f 1 && fabric check "${quick[@]}" -P all output full 2>&1 || echo "status $?")
contains 'the verdict outlives the reports' 'symbol_error is 6000*too large; not saved: *status 2' "$out"
exec {gone}> >(:) && wait $!
fabric check "${quick[@]}" output unread 2>/dev/null 1>&"$gone" || true
equal 'and the reports outlive a reader that has left' ok "$(jq -r .status unread/check.json)"
finds '1 ber leaf0 3 h2; counter leaf0 3 h2' since before.json skip subnet-manager
contains 'it is called an estimate' estimated "$out"
console 'PerformanceSet "leaf0"[3] PortCounters.SymbolErrorCounter=65535'
finds '1 saturated leaf0 3 h2' "${quick[@]}"
finds '3 counter' "${quick[@]}" -P port_xmit_data_sl0=1 only counter

tree
console 'PerformanceSet "leaf0"[3] PortCountersExtended.PortXmitData=900000000'
fabric snapshot busy.json all
finds '0 ' since busy.json skip subnet-manager
succeeds fabric reset leaf0 3
finds '1 counter leaf0 3 h2' since busy.json skip subnet-manager
contains 'the traffic shows the reset' 'were reset' "$out"

tree
console 'Error "h2"[1] 100 18'
finds '3 unresponsive h2 1 leaf0' "${quick[@]}"
console 'Error "h2"[1] 100'
finds '2 unresponsive leaf0 3' "${quick[@]}"
contains 'with the route' 'directed route 0,1,3' "$out"
finds '3 unresponsive leaf0 3' only link-width
finds '3 unresponsive leaf0 3; topology h2 1 leaf0' only topology topology healthy.net

tree
fabric snapshot before.json
console 'Unlink "leaf0"[4]'
finds '2 link-state leaf0 4 h3' since before.json only link-state
finds '2 topology h3 1 leaf0' only topology topology healthy.net
console 'PerformanceSet "leaf0"[4] PortCounters.LinkDownedCounter=1'
finds '2 counter leaf0 4' since before.json only counter
finds '2 counter leaf0 4' only counter threshold all interval 0
fails 'leaf0/4*has gone' fabric counters leaf0 since before.json
console 'ReLink "leaf0"[4]'
finds '1 link-state leaf0 4 h3' only link-state

tree
console "Baselid \"h3\"[1] $(fabric -j counters h9 | jq '.[0].lid')"
finds '2 duplicate-lid h9 1 leaf2' only duplicate-lid
fails 'h3*LID*is also that of h9' fabric reset h3
console 'Baselid "h3"[1] 49152'
finds '2 invalid-lid h3 1 leaf0' only invalid-lid

tree
guid_of() { fabric -j nodes | jq -r --arg node "$1" '.[] | select(.node == $node).guid'; }
console "Guid \"h3\" $(guid_of 'h9 mlx5_0')"
console "Guid \"leaf2\" $(guid_of leaf1)"
finds '2 duplicate-guid leaf2 * spine?; duplicate-guid h9 1 leaf2' only duplicate-guid
prints_json length 17 fabric -j nodes
prints_json length 18 fabric -j links

tree 's/^h5 leaf1/& 1xHDR/; s/^leaf2 spine1/& 4xEDR/' 's/"h7 mlx5_0"/"h6 mlx5_0"/'
finds '1 duplicate-description h6 1 leaf1; link-width leaf1 2 h5; link-speed leaf2 6 spine1' "${quick[@]}"

tree 's/^h1 leaf0/h4 leaf0/; s/^h4 leaf1/h1 leaf1/'
run fabric check only topology topology names.net
contains 'swapped cables' '2 CRITICAL: 1 critical;*swap the cables at leaf1/1 and leaf0/2' "$status $out"

tree
echo 'Default=0x7fff: ALL=full; blue=0x0005: ALL=full;' >partitions.conf
route_once -P partitions.conf
finds '0 ' only partition
on ibsim-set-table "$(fabric -j counters h2 | jq '.[0].lid')" 0x16 0 0 0xff 0xff 0x80 0x07
# ibsim's ports enforce no partitions. The unit tests have one that does.
finds '1 partition leaf0 3 h2' only partition
contains 'with the keys' 'adapter has 0x8007*switch port has 0x8005*does not enforce' "$out"

# forward SWITCH LID PORT
forward() { on ibsim-set-table "$(fabric -j counters "$1" 1 | jq '.[0].lid')" 0x19 0 "$2" "$3"; }
tree
lid=$(fabric -j counters h9 | jq '.[0].lid')
forward leaf1 "$lid" 255
finds '0 ' "${quick[@]}"
finds '2 routing leaf1' "${quick[@]}" routing
fails 'leaf1 has no entry' fabric trace h5 h9
forward leaf1 "$lid" 5
forward spine0 "$lid" 2
finds '2 routing *' only routing
contains 'the loop is named' 'loop*leaf1/5 > spine0/2' "$out"
fails 'loops back' fabric trace h5 h9

simulate < <(for n in {0..5}; do printf 'h%d ring%d\nring%d ring%d\n' "$n" "$n" "$n" $(((n + 1) % 6)); done | wire)
route_once
finds '1 credit-loop ring*' "${quick[@]}" all
contains 'the cycle is named' 'ring?/? > ring?/? > ring?/? > ring?/? > ring?/? > ring?/? > ring' "$out"
route_once -R updn -a <(guid_of ring0)
finds '0 ' "${quick[@]}" all

simulate < <(fat_tree 2 2 1 | wire)
finds '2 subnet-manager; invalid-lid *link-state *' interval 0
start_manager
# -d0 makes it ignore the other.
SIM_HOST=h3 start_manager -d0
finds '2 subnet-manager h0 1 leaf0' only subnet-manager
