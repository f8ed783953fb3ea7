# shellcheck shell=bash
# nodes, links, topology, sm, routes, trace and ping, beside infiniband-diags.
simulate < <({ fat_tree 6 18 3 && printf 'h1 leaf2 1xEDR\nspine0 spine0\n'; } | wire)
route_once

# Each node's record on one line, since the order of nodes is free.
records() { grep -v '^#' | awk -v RS= '{ gsub(/\n/, "|"); print }' | sort; }
on ibnetdiscover >theirs.net
succeeds fabric topology
echo "$out" >ours.net
equal 'the same text as ibnetdiscover' '' "$(diff <(records <theirs.net) <(records <ours.net))"

for tool in 'ibnetdiscover -p' 'ibnetdiscover -f' iblinkinfo 'iblinkinfo -l -p' 'iblinkinfo --switches-only'; do
    # shellcheck disable=SC2086 # A command and its options.
    on $tool >listed
    run fabric check only topology topology listed
    equal "$tool reads as the same fabric" 'OK: no findings; 1 check on 117 nodes and 128 links' "$out"
done

# The last of those lists has no adapters to show where it should end.
for lines in 3 10 $(($(wc -l <listed) - 1)); do
    head -n "$lines" listed >part
    run fabric check from part
    contains "its first $lines lines are refused" '3 *cut short' "$status $out$err"
done

fabric links all --csv >links.csv
succeeds fabric check only topology topology links.csv

prints_json '[length, (map(select(.type == "switch")) | length)]' '[117,9]' fabric -j nodes
prints_json 'map(select(.node == "h1 mlx5_0").addresses[].port)' '[1,2]' fabric -j nodes hosts
prints_json 'length' 9 fabric -j nodes switches via ibsim0/1
prints_json 'length' 128 fabric -j links
prints_json 'map(select(.width != "4X") | [.node, .port, .peer, .peer_port, .state, .width, .speed])' \
    '[["leaf2",22,"h1 mlx5_0",2,"ACTIVE","1X","EDR"]]' fabric -j links
equal 'Graphviz unfolded' '117 128' "$(fabric -d topology graphviz | gc -ne | awk '{ print $1, $2 }')"
equal 'Graphviz by tier' '3 spine,6 leaf,6 hosts' "$(fabric topology graphviz | dot -Tplain | grep ^node | sort -k3,3g |
    sed -E 's/^(\S+ ){2}(\S+) .*(spine|leaf|hosts).*/\2 \3/' | uniq -c | awk '{ print $1, $3 }' | paste -sd,)"
fails "no such link 'mlx5_9/1'" fabric nodes via mlx5_9/1

lid_of() { fabric -j nodes | jq --arg node "$1" '.[] | select(.node == $node).lid'; }
run fabric -j routes leaf3
equal 'the same table as ibroute' "$(on ibroute -n "$(lid_of leaf3)" | while read -r lid port _; do
    if [[ $lid == 0x* ]]; then echo $((lid)) $((10#$port)); fi
done)" "$(jq -r '.[] | "\(.lid) \(.port)"' <<<"$out")"
fails 'not a switch' fabric routes h2

console 'PerformanceSet "leaf5"[18] PortCounters.SymbolErrorCounter=17'
run fabric -j trace h2 h107
equal 'the same way as ibtracert' \
    "$(on ibtracert "$(lid_of 'h2 mlx5_0')" "$(lid_of 'h107 mlx5_0')" | sed -n 's/^\[\([0-9]*\)\] -> .*"\(.*\)"/\1 \2/p')" \
    "$(jq -r '. as $hops | range(1; length) | "\($hops[. - 1].out_port) \($hops[.].node)"' <<<"$out")"
succeeds fabric trace h2 h107
contains "each hop's errors" 'out  leaf5/18 *symbol_error=17' "$out"

prints_json '[.sent, .received, (.times_ms | length)]' '[2,2,2]' fabric -j ping h9 count 2 interval 0.01
fails 'no port that was seen has a subnet manager' fabric sm
start_manager
prints_json 'map([.node, .state])' '[["h0 mlx5_0","master"]]' fabric -j sm

simulate <ours.net
SIM_HOST=$(sed -n 's/^Switch.*"\(S-[0-9a-f]*\)".*"leaf0".*/\1/p' ours.net)
export SIM_HOST
route_once
succeeds fabric check only topology topology theirs.net
