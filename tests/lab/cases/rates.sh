# shellcheck shell=bash
# port, watch, snapshot, diff and run on the kernel's own sysfs and netlink.
# One kernel is enough.
roce rxe0
roce lab0
lab add dual0
lab add old0
lab add noietf0

prints_json 'map([.ifname, .state, .rate_gbps, .tx_bytes])' '[["dual0","ACTIVE",200,951756],["dual0","DOWN",200,0]]' \
    unprivileged rdmastat -j port link 'du*'
prints_json '.[0] | [.netdev, .link_layer, .lid]' '["eth2","Ethernet",null]' rdmastat -j port link lab0
prints_json '.[0].counters | has("unicast_rcv_packets")' false rdmastat -j port link noietf0

watching -j watch interval 0.2 link lab0
for step in 1 2 3; do
    between_samples lab step "$step"
done
stop_watching
equal 'each step is 10^9 bytes' '[1000000000,1000000000,1000000000]' "$(jq -sc 'map(.delta.tx_bytes | select(. != 0))' watched)"

lab step 20
prints_json '.[0] | [.saturated, .tx_bytes]' '[["port_xmit_data"],null]' rdmastat -j port link old0
succeeds rdmastat watch count 1 interval 0.1 link old0
contains 'a saturated counter has no rate' 'old0/1 *sat *saturated: port_xmit_data' "$out"

lab queries 0
succeeds rdmastat watch count 2 interval 0.05 counters port_xmit_data,port_rcv_data link lab0,dual0
equal '2 queries for each of 3 ports and 3 samples' 18 "$(lab queries)"
lab queries 0
succeeds rdmastat watch count 1 interval 0.05 counters 'port_*_data' link lab0
equal 'no more with a glob' 4 "$(lab queries)"
lab queries 0
succeeds rdmastat snapshot - exclude 'lab*,dual0' exclude old0,noietf0
equal 'what is excluded is not read' 0 "$(lab queries)"

run rdmastat -j run link rxe0 output report -- bash -c 'source /boot/prelude.sh; pingpong rxe0 100'
contains 'the command keeps its output' '0 *100 iters' "$status $out"
equal 'real traffic is reported' true "$(jq '.[0].delta | .tx_packets >= 1000 and .rdma_sends == 200' report)"
timeout --preserve-status -s INT 0 rdmastat run link old0 -- sh -c ': >began; exec sleep infinity' 2>said &
await test -e began
kill -ALRM $!
run wait $!
contains 'a command that timeout interrupts is reported' '130 old0/1 in' "$status $(<said)"

succeeds rdmastat snapshot before.json
lab step 21
rdma dev set lab0 name lab_renamed
run rdmastat -j diff <(jq -S . before.json) link lab0
equal 'a rename is followed' '["lab_renamed",1000000000]' "$(jq -c '.[0] | [.ifname, .delta.tx_bytes]' <<<"$out")"
lab step 0
prints_json '.[0] | [(.reset | index("port_xmit_data") != null), .rate.tx_bytes]' '[true,null]' rdmastat -j diff before.json link dual0/1

lab failing old0
fails 'old0/1*none of its counters' rdmastat -j port
equal 'a failing port hides no other' 6 "$(jq length <<<"$out")"
lab failing ''

# A second network namespace has the devices but not their counter files.
run unshare -nm sh -c 'mount -t sysfs sysfs /sys && rdmastat -j port link dual0/1'
equal 'in a container' '["unavailable",{},100]' "$(jq -c '.[0] | [.port_counters, .counters, .hw_counters.rx_write_requests]' <<<"$out")"
prints_json '.[0].tx_bytes' 951756 unshare -n rdmastat -j --sysfs /sys port link dual0/1
