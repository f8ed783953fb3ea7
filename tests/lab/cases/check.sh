# shellcheck shell=bash
# Each rule of check, with and without a fault planted through the driver.
# One kernel is enough.

# judged 'STATUS CHECK[:COUNTER]...' 'FAULT' WORD...: the verdict when the fault comes after a snapshot.
judged() {
    rdmastat snapshot start.json || true
    eval "$2"
    run rdmastat -j check since start.json "${@:3}"
    equal "$2" "$1" "$status$(jq -j '.findings[] | " \(.check)\(if .counter then ":" + .counter else "" end)"' <<<"$out")"
}

run rdmastat check
equal 'no ports' '3 UNKNOWN: there are no RDMA ports to check' "$status $out"
roce rxe0
roce lab0
lab add dual0
lab add ib0
lab step 3
prints 'OK: no findings; 4 of 5 ports active' unprivileged rdmastat check interval 0.1

judged 0 'plant ib0 port_xmit_data 1000000; plant dual0/2 symbol_error 9; plant lab0 rx_prio3_pause 5'
judged '2 increase:link_downed' 'plant ib0 link_downed 1'
judged '2 increase:local_link_integrity_errors' 'plant ib0 local_link_integrity_errors 1'
judged '2 increase:excessive_buffer_overrun_errors' 'plant ib0 excessive_buffer_overrun_errors 1'
judged '1 pause-storm' 'plant lab0 tx_prio3_pause_duration 900000000'
judged '1 increase:req_transport_retries_exceeded' 'plant lab0 req_transport_retries_exceeded 1'
judged '1 increase:symbol_error' 'plant ib0 symbol_error 5'
judged 0 'plant ib0 symbol_error 5' increase symbol_error=5
judged '1 increase:rx_crc_errors_phy' 'plant lab0 rx_crc_errors_phy 1'
# The kernel passes a change of carrier on up to a second later.
flap() {
    local port=/sys/class/infiniband/rxe0/ports/1 before
    before=$(<$port/hw_counters/link_downed)
    ip link set eth1 carrier off && await grep -qvx "$before" $port/hw_counters/link_downed
    ip link set eth1 carrier on && await grep -q ACTIVE $port/state
}
judged '2 increase:link_downed' flap
judged '1 reset' 'plant ib0 link_downed -1'
judged '2 threshold:symbol_error' : link ib0 -P SymbolErrorCounter=12, link_downed=0
judged 0 : link ib0 -P SymbolErrorCounter=13
judged '2 link-down' 'set_port ib0 DOWN'
judged '2 port-down expect-ports' : expect ports 4
judged '1 link-state' 'set_port ib0 INIT'
judged '1 slow-port' 'set_port ib0 ACTIVE 1X'
judged '1 rate-fell' 'set_port ib0 SDR'
set_port ib0 HDR
judged '2 expect-rate' : link ib0 expect rate 200
judged 0 'set_port ib0 4X' link ib0 expect rate 200 expect ports 1
judged '3 unreadable' 'lab failing ib0'
lab failing ''
judged '2 vanished' 'lab remove ib0'
plant dual0 port_xmit_discards 70000
judged '1 saturated:port_xmit_discards' :

during_interval 'plant lab0 out_of_buffer 2' check link lab0 interval 2
contains 'two samples, as text' '1 WARNING: 1 warning*lab0/1: out_of_buffer rose by 2*receive buffers' "$status $out"
