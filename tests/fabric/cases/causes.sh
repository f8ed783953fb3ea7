# shellcheck shell=bash
# One fault is one entry, a design is none, and what has changed since a snapshot is named.
start() {
    simulate < <(fat_tree 4 8 3 | sed "${1:-}" | wire)
    route_once
    fabric snapshot before.json
    fabric topology >plan.net
}
judge() { run fabric check skip subnet-manager "$@"; }
fits() { equal "$1 fits in ${2:-10} lines" 1 $(($(wc -l <<<"$out") <= ${2:-10})); }
checks() { fabric -j check skip subnet-manager "$@" | jq -r '[.findings[].check] | unique | join(" ")' || true; }

start
prints_json .status '"ok"' fabric -j check only expect expect nodes 39 expect switches 7 expect links 44
console 'Unlink "leaf2"'
judge since before.json topology plan.net
contains 'a dead leaf' '2 *leaf2 is gone: 8 hosts, h\[16-23\], are cut off' "$status $out"
fits 'a dead leaf'
judge -j since before.json topology plan.net
equal 'JSON has every finding, with one cause' '20 1' "$(jq -r '.findings | "\(length) \(map(.cause) | unique | length)"' <<<"$out")"
judge -d since before.json
equal '-d lists each' 11 "$(grep -c '^critical' <<<"$out")"
for words in 'nodes 39' 'switches 7' 'links 44'; do
    # shellcheck disable=SC2086 # The words are to be split.
    equal "expect $words" expect "$(checks interval 0 expect $words)"
done

# No manager routes around it, so much of the fabric is silent too.
start
console 'Unlink "spine0"'
judge since before.json topology plan.net -r
contains 'a dead spine' '2 *spine0 is gone' "$status $out"
fits 'a dead spine'
judge interval 0
fits 'a dead spine without a baseline' 12
contains 'and a note leads to it' 'leaf0/9: it is down, after port_xmit_discards' "$out"

start 's/^h1[0-9] leaf./& 4xEDR/'
judge interval 0
equal 'many links at the best that their ends allow' 0 "$status"
start 's/^h9 leaf./& 4xEDR/'
equal 'a lone one' link-speed "$(checks interval 0)"
equal 'unless the plan has it' '' "$(checks interval 0 topology plan.net)"
console 'PerformanceSet "leaf1"[3] PortCounters.PortRcvSwitchRelayErrors=9'
console 'PerformanceSet "leaf1"[3] PortCounters.PortXmitWait=4294967295'
equal 'a few relay errors and saturated waiting' '' "$(checks since before.json topology plan.net)"
console 'PerformanceSet "leaf1"[3] PortCounters.PortRcvSwitchRelayErrors=9000'
equal 'many' counter "$(checks since before.json topology plan.net)"

start
console 'Unlink "leaf0"[4]'
console 'Link "h3"[1] "leaf1"[12]'
console "Baselid \"h5\"[1] 900"
SIM_HOST=h9 route_once
judge only change since before.json
contains 'a moved cable and another master' 'now on h9*was on h0*h3 mlx5_0/1 (to leaf1/12): its cable has moved: it led to leaf0/4' "$out"
console "Baselid \"h5\"[1] 901"
judge only change since before.json
contains 'a new LID' 'h5 mlx5_0/1*its LID has changed from * to 901' "$out"
sed -i 's/4xHDR/4xNDR/g' before.json
judge only change since before.json
contains 'slower links, in one entry' 'runs at 4xHDR, and ran at 4xNDR*more like these' "$out"

# A plan knows a node by its name, and a snapshot by its GUID.
run rdmastat fabric check leaf3 topology "$checkout/examples/pod.csv" from "$checkout/examples/friday.json" \
    since "$checkout/examples/monday.json"
equal 'a lost host is one entry' 1 "$(grep -c '^critical.*gpu15' <<<"$out")"
prints_json '[.[].guid] | unique' '[null]' rdmastat -j fabric nodes from "$checkout/examples/pod.csv"
lacks 'an unknown GUID' 0x0000 "$(rdmastat fabric nodes from "$checkout/examples/pod.csv")"
