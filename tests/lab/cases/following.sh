# shellcheck shell=bash
# watch while the machine changes under it, on counter sets, and for long.
roce lab0
lab add dual0

watching -j watch interval 0.1
between_samples lab add new0
between_samples rdma dev set dual0 name dual_renamed
between_samples rdmastat set link lab0 optional-counters all
between_samples lab failing new0
between_samples lab failing ''
between_samples lab remove new0
stop_watching
contains 'each event is said' 'new0/1 has appeared*dual0/1 is now dual_renamed/1*new0/1: *failed*answers again*new0/1 has gone' "$(<watched.err)"
equal 'none of them is traffic or a reset' '[0,[]]' "$(jq -sc '[(map(.delta[]) | add), map(.reset[])]' watched)"
equal 'an optional counter joins' '[false,true]' "$(jq -sc 'map(select(.ifname == "lab0").delta | has("cc_rx_ce_pkts")) | [first, last]' watched)"

read -r pid _ <<<"$(hold lab0 rc:2)"
rdmastat qp bind link lab0/1 pid "$pid"
watching -j watch qp interval 0.1
between_samples plant_set lab0 4 packet_seq_err 9
stop_watching
equal 'a counter set' '[[4,9]]' "$(jq -sc 'map(select(.delta.packet_seq_err > 0) | [.cntn, .delta.packet_seq_err])' watched)"

for n in {1..127}; do lab add "dual$n"; done
ulimit -n 1024
run rdmastat -j watch count 1 interval 0.01 exclude lab0 counters 'port_xmit_data,np_*'
equal '256 ports under ulimit -n 1024' '0 256' "$status $(wc -l <<<"$out")"
