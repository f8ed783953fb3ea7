# shellcheck shell=bash
# shellcheck disable=SC2154 # rig.sh sets $kind, and run-cases $checkout.
# The exporter's HTTP server, and that its findings are those of `check` and `report`.
exporter=
trap 'kill $exporter' EXIT
# serve KIND [WRAPPER...]
serve() {
    [[ -z $exporter ]] || { kill "$exporter" && wait "$exporter"; }
    machine "$1"
    : >log
    "${@:2}" rdmastat-exporter --sysfs "$kind" --listen 127.0.0.1:0 --timeout 60 2>log &
    exporter=$!
    await grep -q serving log
    url=$(grep -o 'http://[^/]*' log)
    get /metrics >first
}
get() { curl -sS --max-time 120 "${@:2}" "$url$1"; }

# agrees FINDINGS: the exporter, `check since` and `report` find just these.
agrees() {
    local ours
    ours=$(get /metrics | awk -F '"' '/^rdma_check_findings/ && $4 != "note" { print $2, $4, $6 }' | sort | paste -sd ,)
    run host -j check since start.json
    equal "$kind: the exporter" "$1" "$ours"
    equal "$kind: check" "$1" "$(jq -r '.findings[] | "\(.check) \(.severity) \(.ifname)"' <<<"$out" | sort | paste -sd ,)"
    contains "$kind: the status" $'\nrdma_check_status '"$status"$'\n' "$(get /metrics)"
    local of_check=$status
    mkdir -p snapshots && cp start.json snapshots && host snapshot snapshots/now.json
    run rdmastat -j report snapshots
    equal "$kind: report" "$1" "$(jq -r '.findings[] | (.ifname // empty) as $link | .events[] | select(.severity != "note") |
        "\(.check) \(.severity) \($link)"' <<<"$out" | sort | paste -sd ,)"
    equal "$kind: its status" "$of_check" "$status"
}

serve dgx-h100
agrees ''
put mlx5_3/1 hw_counters/packet_seq_err 1 hw_counters/out_of_sequence 1
agrees ''
take_down mlx5_4/1
put mlx5_3/1 counters/symbol_error 5
put mlx5_5 device/current_link_width 4
rm "$(path_of mlx5_9)"
agrees 'increase warning mlx5_3,link-down critical mlx5_4,pcie-link warning mlx5_5,vanished critical mlx5_9'

kill -HUP "$exporter"
await grep -q SIGHUP log
run get /metrics
lacks 'SIGHUP forgets the device' 'check="vanished"' "$out"
contains 'but not that a port which has carried traffic is down' 'check="port-down",severity="critical",device="mlx5_4"' "$out"

values() { grep -v '^exposer_'; }
plain=$(values <<<"$out")
equal 'gzip' "$plain" "$(get /metrics -H 'Accept-Encoding: gzip' | gunzip | values)"
equal 'HTTP/1.0' "$plain" "$(get /metrics --http1.0 -H 'Connection: keep-alive' | values)"
contains 'the released metrics of the server' \
    $'\nexposer_transferred_bytes_total [1-9]*\nexposer_scrapes_total [1-9]*\nexposer_request_latencies{quantile="0.99"} [1-9]' "$out"
contains 'the version' "rdma_exporter_build_info{version=\"$(rdmastat-exporter -V | cut -d ' ' -f 2)\"} 1" "$out"
contains 'the landing page' 'href="metrics"' "$(get /)"
status_of() { get "$@" -o /dev/null -w '%{http_code} '; }
equal 'other requests' '200 404 501 ' "$(status_of /metrics --head && status_of /other && status_of /metrics -X DELETE)"

sockets() { find "/proc/$exporter/fd" -lname 'socket:*' | wc -l; }
reads() { awk '/^syscr/ { print $2 }' "/proc/$exporter/io"; }
before=$(reads)
equal '/healthz' ok "$(get /healthz)"
equal 'reads no file' 1 $(($(reads) - before < 10))

# Clients that leave before, or in the middle of, their answers.
idle=$(sockets)
for _ in {1..10}; do
    exec {client}<>"/dev/tcp/127.0.0.1/${url##*:}"
    printf 'GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n' >&"$client"
    exec {client}>&-
done
equal 'leave the others alone' "$plain" "$(get /metrics | values)"
has_closed_them() { (($(sockets) <= idle)); }
succeeds await has_closed_them

client() { "$checkout/tests/hosts/clients.py" "$1" "${url##*:}"; }
equal 'a client that has closed its sending side' "$plain" \
    "$(client half-close <<<$'GET /metrics HTTP/1.0\r\n\r' | sed '1,/^\r$/d' | values)"
contains 'gets each answer, to its last chunk' $'ok\nHTTP/1.1 200*exposer_request_latencies*\r\n0\r\n\r' \
    "$(client half-close <<<$'GET /healthz HTTP/1.1\r\n\r\nGET /metrics HTTP/1.1\r\n\r')"
peak_mb() { awk '/^VmHWM/ { print int($2 / 1024) }' "/proc/$exporter/status"; }
before=$(peak_mb)
for manner in flood endless-chunk; do
    client "$manner"
    succeeds test "$(peak_mb)" -lt $((before + 10))
done

serve mlx4 prlimit --nofile=128
equal 'idle clients leave a scrape its descriptors' "$(values <first)" "$(client idle | values)"
prlimit --pid "$exporter" --nofile=3:
get /healthz >late &
# Over this time it has no descriptor for the connection, and must wait for one without spinning.
cpu_ticks() { awk '{ print $14 + $15 }' "/proc/$exporter/stat"; }
before=$(cpu_ticks) && sleep 0.5
succeeds test "$(cpu_ticks)" -lt $((before + 10))
prlimit --pid "$exporter" --nofile=128:
wait $!
equal 'and then answers, with nothing in its log' 'ok 1' "$(<late) $(wc -l <log)"

# No thread finds room for its stack. An emulator of another processor needs one of its own.
if [[ ! ${EMULATOR-} ]]; then
    threadless=(prlimit --stack=$((4 << 30)) --as=$((2 << 30)) rdmastat-exporter --sysfs "$kind" --cables)
    fails 'cannot start a thread' "${threadless[@]}" --listen 127.0.0.1:0
    run "${threadless[@]}" --once
    contains '--once needs none' 'rdma_cables_age_seconds' "$out"
fi

# A representor that repeats its VF has no series, but is judged.
serve mlx5-switchdev
agrees ''
put rdma_rail0/2 hw_counters/vport_req_transport_retries_exceeded 1
agrees 'increase warning rdma_rail0'
lacks 'a representor' 'rdma_port_info{device="rdma_rail0",port="2"' "$(get /metrics)"
