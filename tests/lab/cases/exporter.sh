# shellcheck shell=bash
# rdmastat-exporter on the real kernel: values, hanging and changing devices, bad clients and the end.
# One kernel is enough.
roce lab0
lab add dual0
lab add old0
lab step 3
rdmastat -b /src/deploy/optional-counters
rdmastat qp set link lab0 auto type,pid on
hold lab0 rc:2 'name:a"b\c' >held &
await test -s held
holder=$(grep -om1 '[0-9]*' held | head -n 1)
sent=$(($(</sys/class/infiniband/dual0/ports/1/counters/port_xmit_data) * 4))

run unprivileged rdmastat-exporter --once
contains 'real bytes' 'status 0: *rdma_port_transmit_bytes_total{device="dual0",port="1"} '"$sent"$'\n' "status $status: $out"
contains 'the shipped list is applied' 'rdma_optional_enabled{device="lab0",port="1",counter="cc_rx_ce_pkts"} 1' "$out"
contains 'pause' 'rdma_port_pause_seconds_total{device="lab0",port="1",direction="rx",priority="3"}' "$out"
contains 'by QP type' 'rdma_qp_type_*{device="lab0",port="1",qp_type="RC"}' "$out"
lacks 'processes need their flag' rdma_process_ "$out"
prints '' rdmastat-exporter --once --output rdma.prom --link 'dual*' --exclude dual0/2
contains 'the textfile' 'rdma_ports 1' "$(<rdma.prom)"

rdmastat-exporter --timeout 3 --processes 2>log &
exporter=$!
scrape() { curl -fs --max-time 60 http://127.0.0.1:9879/metrics; }
threads() { awk '/^Threads/ { print $2 }' "/proc/$exporter/status"; }
await scrape >first
equal 'a process' 1 "$(grep -cF "rdma_process_qps{device=\"lab0\",port=\"1\",pid=\"$holder\",comm=\"a\\\"b\\\\c\",workload=\"\"} 2" first)"
fails 'cannot listen on 127.0.0.1:9879' rdmastat-exporter

lab queries 0
scrape >/dev/null
one=$(lab queries)
lab delay_us 50000
lab queries 0
curl -f --no-progress-meter --max-time 60 --parallel --parallel-immediate -o 'together#1' 'http://127.0.0.1:9879/metrics?[1-10]'
equal 'ten scrapes at once share their reads' '1 10' "$(($(lab queries) <= 3 * one)) $(grep -l '^rdma_ports 4' together* | wc -l)"
lab delay_us 0

slow dual0 1000000000
run scrape
contains 'a hang costs its own series' 'success{device="dual0",port="1"} 0*success{device="old0",port="1"} 1' "$out"
lacks 'and leaves no zeros' '_total{device="dual0",port="1"' "$out"
before=$(threads)
for _ in 1 2 3 4; do scrape >/dev/null; done
equal 'threads do not pile up' 1 $(($(threads) <= before + 2))
slow dual0 0
answers() { [[ $(scrape) == *"rdma_port_transmit_bytes_total{device=\"$1\""* ]]; }
await answers dual0
contains 'the log has both ends' 'dual0/1: the device did not answer in time*dual0/1: it answers again' "$(<log)"

rdma dev set dual0 name renamed0
lab remove old0
lab add new0
run scrape
contains 'devices come' 'bytes_total{device="new0"*bytes_total{device="renamed0"' "$(sort <<<"$out")"
equal 'and go, with a finding unless they were renamed' \
    'rdma_check_findings{check="vanished",severity="critical",device="old0",port="1",counter=""} 1' \
    "$(grep -E 'device="(dual|old)0"' <<<"$out")"

for _ in {1..20}; do
    exec {client}<>/dev/tcp/127.0.0.1/9879
    printf 'GET /met' >&"$client"
done
head -c 2000 /dev/urandom >/dev/tcp/127.0.0.1/9879
succeeds answers new0

slow new0 1000000000
scrape >/dev/null
kill -TERM "$exporter"
slow new0 0
run wait "$exporter"
equal 'SIGTERM' 0 "$status"
