# shellcheck shell=bash
# rdmastat against the real `rdma statistic` on the same kernel state.

every_view() {
    local views=('' show mode 'mode supported' 'qp show' 'qp mode' 'show mr') view words indented=() values i
    for view in "${views[@]}"; do
        read -ra words <<<"$view"
        same_as_rdma "${words[@]}"
        same_as_rdma -p "${words[@]}"
        same_as_rdma -j "${words[@]}"
        succeeds rdmastat "${words[@]}" -jp
        indented+=("$(rdma statistic -jp "${words[@]}")" "$out")
    done
    # Indented JSON need only hold the same values in the same order. One jq takes all, as it starts very slowly.
    mapfile -t values < <(jq -c . <<<"${indented[*]}")
    for i in "${!views[@]}"; do equal "${views[i]} -jp" "${values[2 * i]}" "${values[2 * i + 1]}"; done
}

roce rxe0
roce lab0
lab add dual0
pingpong rxe0 10 >/dev/null
every_view
for link in rxe0/1 lab0 dual0 dual0/ dual0/2; do
    same_as_rdma show link "$link"
    same_as_rdma -j mode supported link "$link"
    same_as_rdma qp mode link "$link"
done
same_as_rdma list
same_as_rdma s l lab0/1
same_as_rdma mo su
same_as_rdma q m
same_as_rdma show link
same_as_rdma show -d
same_as_rdma -r show
same_as_rdma --json show link lab0/1
same_as_rdma show link lab0/1 --pretty

prints '' rdmastat set link lab0/1 optional-counters cc_rx_ce_pkts,cc_rx_cnp_pkts
prints 'link lab0/1 optional-counters cc_rx_ce_pkts,cc_rx_cnp_pkts' rdma statistic mode
every_view
prints '' rdmastat set link lab0/1 optional-counters cc_tx_cnp_pkts
prints 'link lab0/1 optional-counters cc_tx_cnp_pkts' rdma statistic mode
prints '' rdmastat unset link lab0/1 optional-counters
prints '' rdma statistic mode

read -r _ a b c <<<"$(hold lab0 rc:3 mr:3)"
prints '' rdmastat qp bind link lab0/1 lqpn "$a"
bound "[[4,[$a]]]"
prints '' rdmastat qp bind link lab0/1 lqpn "$b" cntn 4
bound "[[4,[$a,$b]]]"
prints '' rdmastat qp bind link lab0/1 lqpn "$c"
bound "[[4,[$a,$b]],[5,[$c]]]"
every_view
same_as_rdma qp list
same_as_rdma qp show link lab0/1 cntn 5
same_as_rdma qp show link lab0 cntn 1-4,9
same_as_rdma qp show link lab0/1 lqpn "$c"
same_as_rdma show mr mrn 1
same_as_rdma show mr mrn 0-1
same_as_rdma -j show mr mrn 77
same_as_rdma mr
same_as_rdma m
prints '' rdmastat qp unbind link lab0/1 cntn 5 lqpn "$c"
bound "[[4,[$a,$b]]]"
prints '' rdmastat qp unbind link lab0/1 cntn 4
bound '[]'

prints '' rdmastat qp set link lab0/1 auto pid,type on
prints 'link lab0/1 mode qp auto type,pid on ' rdma statistic qp mode link lab0/1
read -r pid _ <<<"$(hold lab0 rc:2 ud:1)"
hold lab0 rc:1 >/dev/null
every_view
same_as_rdma qp show link lab0/1 pid "$pid"
same_as_rdma qp show link lab0 qp-type UD
same_as_rdma -j qp show link lab0 qp-type rc,ud pid "$pid"
prints '' rdmastat qp set link lab0/1 auto off
prints 'link lab0/1 mode qp auto off ' rdma statistic qp mode link lab0/1
