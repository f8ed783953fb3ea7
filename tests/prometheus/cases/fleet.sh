# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # run-cases sets $checkout, and the rig reads $kind.
# A real Prometheus, with the shipped files, scrapes 200 nodes and a fabric. Healthy nodes of a kind share an exporter.
deploy=$checkout/deploy
trees=()

# tree NAME KIND: makes it the tree that put and take_down change.
tree() {
    kind=$1
    trees+=("$1")
    [[ -d made/$2 ]] || "$make_host" "$2" "made/$2"
    cp -a "made/$2" "$1"
}

# Faults that are older than the exporter, on nodes that look whole to themselves.
tree missing dgx-h100 && rm missing/class/infiniband/mlx5_11
tree uncabled dgx-h100 && take_down mlx5_2/1 && forget mlx5_2/1 && put @enp41s0f1np1 carrier 0 carrier_up_count 0
tree slow omnipath && put hfi1_0/1 rate '50 Gb/sec (2X EDR)'
tree pcie dgx-h100 && put mlx5_5 device/current_link_width 4
tree full dgx-h100 && put mlx5_0/1 counters/symbol_error 65535
for name in down gone narrow noisy flapping quiet idle one-gpu gpu; do tree "$name" dgx-h100; done
for device in 0 3 4 5 6 9 10 11; do put "mlx5_$device/1" counters/port_xmit_wait 4294967295; done
tree dead omnipath
tree cpu omnipath
tree vfs sriov
tree guest azure

# Every port that has carried traffic gets 100 Gb/s more, by the clock, however late this loop runs.
mapfile -t counters < <(for name in "${trees[@]}"; do
    grep -Lx 0 "$name"/class/infiniband/*/ports/1/counters/port_{xmit,rcv}_data || true
done | grep -vE '^(idle/|one-gpu/.*/mlx5_[^0]|quiet/.*/mlx5_9/|(down|gone)/.*/mlx5_4/|vfs/.*/mlx5_[23]/)')
advance() {
    local file words=$((10 ** 14 + (${EPOCHREALTIME/./} - started) * 3125))
    for file in "${counters[@]}"; do echo "$words" 1<>"$file"; done
}
started=${EPOCHREALTIME/./}
advance
while sleep 0.5; do advance; done &
advancer=$!

simulate < <(fat_tree 4 4 2 | sed 's/^leaf0 spine1/& 1xHDR/' | wire)
daemons+=("$advancer")
start_manager
manager=${daemons[-1]}
console 'PerformanceSet "leaf2"[5] PortCounters.PortXmitDiscards=65535'

# The alerts must work with and without --sparse.
declare -A exporter_of
for name in "${trees[@]}"; do
    options=()
    [[ $name != @(gpu|down|flapping) ]] || options=(--sparse)
    rdmastat-exporter --sysfs "$name" --listen 127.0.0.1:0 "${options[@]}" 2>"$name.log" &
    daemons+=($!) exporter_of[$name]=$!
done
LD_PRELOAD=$preload rdmastat-exporter --fabric --refresh 2 --sysfs cpu --listen 127.0.0.1:0 2>fabric.log &
daemons+=($!)

# targets EXPORTER LABELS INSTANCE...
targets() {
    local address instance
    patiently grep -q serving "$1.log"
    address=$(grep -om1 '127.0.0.1:[0-9]*' "$1.log")
    for instance in "${@:3}"; do echo "- {targets: ['$address'], labels: {instance: '$instance', $2}}"; done
}
{
    for name in missing uncabled pcie full down gone narrow noisy flapping quiet; do targets "$name" '' "$name"; done
    for name in slow dead; do targets "$name" 'node_type: cpu' "$name"; done
    targets gpu '' gpu{1..100}
    targets idle '' idle{1..4}
    targets one-gpu '' one-gpu{1..4}
    targets cpu 'node_type: cpu' cpu{1..74}
    targets vfs '' vfs{1..3}
    targets guest '' guest{1..3}
} >rdmastat-nodes.yml
# scrape.yml names this one after its address.
targets fabric '' '' >rdmastat-fabrics.yml

# Only paths and durations differ from what is shipped.
for name in alerts rules; do
    sed -E 's/for: [0-9]+m$/for: 4s/; /rate\(/s/\[5m\]/[20s]/g' "$deploy/$name.yml" >"$name.yml"
done
{
    echo 'global: {evaluation_interval: 2s}'
    sed -E "s#/usr/share/rdmastat|/etc/prometheus#$PWD#; s/(scrape_(interval|timeout)): .*/\1: 5s/" "$deploy/scrape.yml"
} >prometheus.yml
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
prometheus=127.0.0.1:$port
prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address="$prometheus" 2>prometheus.log &
daemons+=($!)
patiently has_data 'count(last_over_time(rdma_check_status{job="rdmastat"}[5m])) == 200 and on () rdma_fabric_nodes'

kind=down && take_down mlx5_4/1 && put mlx5_4/1 counters/link_downed 1
rm gone/class/infiniband/mlx5_4
kind=narrow && put mlx5_3/1 rate '200 Gb/sec (2X NDR)'
kind=noisy && put mlx5_6/1 counters/symbol_error 9000 counters/port_rcv_errors 40
kind=flapping && put mlx5_10/1 counters/link_downed 4
kind=vfs && take_down mlx5_2/1 && rm vfs/class/infiniband/mlx5_3
kill "${exporter_of[dead]}" "$manager"
wait "$manager" || true
console 'Unlink "leaf3"'
console 'Unlink "leaf0"[2]'
console 'Unlink "leaf1"[5]'
route_once
console 'PerformanceSet "leaf2"[6] PortCounters.LinkDownedCounter=1'
console 'PerformanceSet "leaf2"[1] PortCounters.SymbolErrorCounter=700'
console 'PerformanceSet "leaf2"[2] PortCounters.PortXmitWait=90000'
console 'PerformanceSet "leaf2"[3] PortCounters.PortXmitWait=4294967295'

cat >expected <<'END'
RdmaCheckFailed warning: pcie mlx5_5/1 fails the check pcie-link
RdmaCounterSaturated warning: full mlx5_0/1: symbol_error has stopped at its maximum
RdmaDeviceVanished critical: gone mlx5_4/1 has gone
RdmaErrorsRising warning: noisy mlx5_6/1 has rising errors: port_rcv_errors symbol_error
RdmaExporterDown unknown: dead: rdmastat-exporter does not answer
RdmaFabricCheckFailed warning: leaf2/5 (to spine0/3) fails the check saturated on port_xmit_discards
RdmaFabricErrorsRising critical: leaf2/6 (to spine1/3) has rising errors: link_downed
RdmaFabricErrorsRising warning: leaf2/1 (to h8 mlx5_0/1) has rising errors: symbol_error
RdmaFabricHostLinkDown critical: leaf0/2 (to h1 mlx5_0/1) is down
RdmaFabricLinkDegraded warning: leaf0/6 (to spine1/1) runs below its width
RdmaFabricLinkDown critical: leaf1/5 (to spine0/2) is down
RdmaFabricSubnetManager critical: The fabric of 127.0.0.1 does not have exactly one master subnet manager that answers
RdmaFabricSwitchDown critical: The switch leaf3 (0x002c902000000130) has gone from the fabric
RdmaLinkDown critical: down mlx5_4/1 is down
RdmaLinkFlapping critical: flapping mlx5_10/1 went down 4 times in an hour
RdmaPortSlow warning: narrow mlx5_3/1 is slower than it was, or than another port of its model
RdmaRailDown warning: uncabled mlx5_2/1 is down, and up on most like nodes
RdmaRailIdle warning: quiet mlx5_9/1 carries under a tenth of what the node's other rails do
RdmaRailMissing warning: missing has fewer RDMA links than most nodes like it
RdmaRailSlow warning: slow hfi1_0/1 runs at 50 Gb/s, slower than on most like nodes
END
alerts_are_as_expected() {
    api alerts | jq -r '.data.alerts[] | select(.state == "firing")
        | "\(.labels.alertname) \(.labels.severity): \(.annotations.summary)"' | LC_ALL=C sort >firing
    cmp -s expected firing
}
patiently alerts_are_as_expected || diff expected firing || true
equal 'each fault has one alert' "$(<expected)" "$(<firing)"

fabric_guid=$(query 'rdma_fabric_node_info{name="leaf2"}' | jq -r '.data.result[0].metric.guid')
# A scrape that a loaded machine loses is no fault of the rules.
real_alerts='map(select(.instance == "dead" or .severity != "unknown"))'
places='map([.alertname, .instance, .device, .guid, .port]) | unique'
alerts_without_row() {
    api alerts | jq -c --slurpfile rows cluster.rows \
        "(.data.alerts | map(select(.state == \"firing\").labels) | $real_alerts | $places) - (\$rows[0] | $places)"
}
# The panel's rule has a turn of its own, so an alert gets its row an evaluation later.
dashboards_are_right() {
    NODE_INSTANCE=full FABRIC_INSTANCE=127.0.0.1 FABRIC_GUID=$fabric_guid \
        "$checkout/tests/prometheus/dashboards.py" "$deploy/dashboards" "$prometheus" "$needs_kernel" >faults 2>&1 &&
        [[ ! -s faults && $(alerts_without_row) == '[]' ]]
}
patiently dashboards_are_right || cat faults
equal 'what is wrong with the dashboards' '' "$(<faults)"
equal 'the first panel lacks no alert' '[]' "$(alerts_without_row)"
prints_json "$real_alerts | map(.instance) | unique | join(\" \")" \
    '"127.0.0.1 dead down flapping full gone missing narrow noisy pcie quiet slow uncabled"' cat cluster.rows

mapfile -t queries < <(documented_queries | grep -vE "$needs_kernel")
equal 'the page has queries' 1 $((${#queries[@]} > 10))
for expression in "${queries[@]}"; do succeeds patiently has_data "$expression"; done
prints_json '[.data.groups[].rules[] | select(.health != "ok") | .name]' '[]' api rules
succeeds has_data 'rdma:active_port_rate_bytes_per_second{instance="narrow", device="mlx5_3"} == 25e9'
