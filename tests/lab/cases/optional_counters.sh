# shellcheck shell=bash
# Replacing and editing the list of optional counters, on a port, a device and all links.

enabled() {
    prints_json 'map("\(.ifname)/\(.port)=\(.["optional-counters"] | join(","))") | join(" ")' "\"$1\"" \
        rdma -j statistic mode
}
ce=cc_rx_ce_pkts rx=cc_rx_cnp_pkts tx=cc_tx_cnp_pkts

roce rxe0
roce lab0
lab add dual0

prints '' rdmastat set link lab0/1 optional-counters +$ce
prints '' rdmastat set link lab0/1 optional-counters +$tx
enabled "lab0/1=$ce,$tx"
prints '' rdmastat set link lab0/1 optional-counters +$rx,-$ce
enabled "lab0/1=$rx,$tx"
prints '' rdmastat set link lab0/1 optional-counters -$rx
enabled "lab0/1=$tx"
prints '' rdmastat set link lab0/1 optional-counters all
enabled "lab0/1=$ce,$rx,$tx"

prints '' rdmastat set link dual0 optional-counters $rx
enabled "lab0/1=$ce,$rx,$tx dual0/1=$rx dual0/2=$rx"
prints '' rdmastat unset link dual0 optional-counters
enabled "lab0/1=$ce,$rx,$tx"

# The real rdma stops at a device without hw counters, so one is here only while rdmastat runs.
lab add old0
prints '' rdmastat set link all optional-counters $ce
fails 'old0*no hw counters' rdmastat set link old0 optional-counters $ce
lab remove old0
enabled "lab0/1=$ce dual0/1=$ce dual0/2=$ce"

fails "bogus*$ce*$rx*$tx" rdmastat set link lab0/1 optional-counters $tx,bogus
fails 'bogus*nothing was changed' rdmastat set link all optional-counters +$tx,+bogus
fails 'rx_write_requests' rdmastat set link lab0/1 optional-counters rx_write_requests
fails 'rxe0' rdmastat set link rxe0/1 optional-counters $ce
enabled "lab0/1=$ce dual0/1=$ce dual0/2=$ce"

lab failing dual0
fails 'dual0/1*dual0/2*changed: lab0/1' rdmastat set link all optional-counters +$tx
lab failing ''
enabled "lab0/1=$ce,$tx dual0/1=$ce dual0/2=$ce"

prints '' rdmastat unset link all optional-counters
enabled ''
