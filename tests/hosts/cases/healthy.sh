# shellcheck shell=bash
# Every view is silent on each healthy machine, and counts each byte once.
while read -r name gbps ports roles; do
    machine "$name"
    judges 0 interval 0.01
    lacks "$name has no notes" notes "$out"
    since 0 threshold all
    since 0 cables
    succeeds host congestion 0.01
    equal "$name: congestion has a line for each link, and marks nothing" '' \
        "$(awk -v most=$((ports + 6)) 'NR > most || length > 80 || /!/' <<<"$out")"
    succeeds host status
    # Only an interface that has its link's long name may be cut.
    equal "$name: status fits, and marks nothing" '' \
        "$(awk '$2 ~ /^~/ && index($1, substr($2, 2)) { sub(/~/, " ") } length > 80 || /[!~]/' <<<"$out")"
    contains "$name: status ends with its verdict" 'OK: no findings;' "${out##*$'\n'}"
    prints_json '[(map(.delta.tx_bytes // 0) | add * 8 / 1e9), length, (map(.role) | unique | join(","))]' \
        "[$gbps,$ports,\"$roles\"]" host -j run output - -- "$make_host" "$name" "$name" 1
    since 0
    succeeds rdmastat-exporter --sysfs "$name" --once
    equal "$name: the exporter's sum" "$gbps" \
        "$(awk '/^rdma_port_transmit_bytes_total/ { sum += $2 } END { printf "%.0f", sum * 8 / 1e9 / 3601 }' <<<"$out")"
    lacks "$name: the exporter" $'\nrdma_port_unreadable' "$out"
    contains "$name: the exporter" $'\nrdma_check_status 0\n' "$out"
    contains "$name: the exporter" "rdma_port_info{*role=\"${roles%,*}\"" "$out"
    lacks "$name: a default scrape" temperature "$out"
    run rdmastat-exporter --sysfs "$name" --once --cables
    contains "$name: the exporter with cables" $'0 *\nrdma_check_status 0\n' "$status $out"

    # Neither a wider snapshot nor a wider check takes the difference for a fault.
    since 0 all
    host snapshot start.json all
    since 0
done <<END
dgx-h100 820 14 physical
hgx-b200 820 12 physical
connectx8 1600 6 physical
aws-p5 800 32 vf
broadcom 800 8 physical
pollara 800 10 physical
mlx5-bond 1200 4 bond
mlx5-switchdev 200 20 physical,vf
sriov 320 10 physical,vf
azure 800 9 vf
e810 50 2 physical
omnipath 40 1 physical
mlx4 30 2 physical
END
