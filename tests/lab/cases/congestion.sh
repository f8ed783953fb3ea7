# shellcheck shell=bash
# congestion, with the real ethtool ioctl, and optional counters that must be put back.
roce rxe0
roce lab0
lab add old0

# concludes CONCLUSIONS FAULT
concludes() {
    during_interval "$2" -j congestion link lab0 interval 1.5
    equal "$2" "0 $1" "$status $(jq -c '.[0].conclusions' <<<"$out")"
}
concludes '["nothing-seen"]' :
concludes '["throttled"]' 'plant lab0 rp_cnp_handled 50'
concludes '["congested-receiver"]' 'plant lab0 np_ecn_marked_roce_packets 50'
concludes '["paused-by-network"]' 'plant lab0 rx_prio3_pause 4; plant lab0 rx_prio3_pause_duration 9000000'
equal 'by priority' '{"pauses_received":4,"pause_received_us":9000000,"pauses_sent":0,"pause_sent_us":0}' "$(jq -c '.[0].priorities["3"]' <<<"$out")"

succeeds rdmastat -d congestion interval 0.1 link rxe0,old0
contains 'missing signals are said' 'rxe0/1*cannot give: ECN marks*old0/1*transmit wait*cannot give' "$out"
prints_json '.delta' '{"rx_prio3_pause":0}' unprivileged rdmastat -j watch count 1 interval 0.1 link lab0 counters rx_prio3_pause
prints_json '.ports[0].netdev_counters.rx_prio3_pause_duration' "$(ethtool -S eth2 | sed -n 's/.*rx_prio3_pause_duration: //p')" rdmastat snapshot - link lab0

former='link lab0/1 optional-counters cc_rx_ce_pkts'
rdmastat set link lab0 optional-counters cc_rx_ce_pkts
during_interval 'plant lab0 cc_tx_cnp_pkts 7' -j congestion enable interval 1.5
equal 'enable measures with the optional counters' '0 7' "$status $(jq '.[1].delta.cnps_sent' <<<"$out")"
prints "$former" rdmastat mode
for signal in INT:130 TERM:143; do
    during_interval "rdmastat mode >during; kill -${signal%:*} \$watcher" congestion enable interval 100 2>/dev/null
    contains "SIG$signal" "${signal#*:} *waiting*lab0/1 *cc_rx_ce_pkts,cc_rx_cnp_pkts,cc_tx_cnp_pkts" "$status $out $(<during)"
    prints "$former" rdmastat mode
done
fails 'lab0/1*CAP_NET_ADMIN' unprivileged rdmastat congestion enable interval 0.1
prints "$former" rdmastat mode
