# shellcheck shell=bash
# A lab case: a real Prometheus scrapes the exporter. It runs in the guest, since pause and processes need a kernel.
roce lab0
lab add dual0
lab add old0
rdmastat set link lab0 optional-counters all
rdmastat qp set link lab0 auto type,pid on
mkdir /sys/fs/cgroup/slurm /sys/fs/cgroup/slurm/job_7
(echo "$BASHPID" >/sys/fs/cgroup/slurm/job_7/cgroup.procs && exec hold lab0 rc:2 >held) &
await test -s held
rdmastat-exporter --processes 2>exporter.log &
await curl -fs -o metrics.txt http://127.0.0.1:9879/metrics
contains 'promtool has metrics to judge' 'rdma_process_qps{' "$(<metrics.txt)"
prints '' promtool check metrics <metrics.txt

prometheus --config.file=/src/tests/prometheus/prometheus.yml --storage.tsdb.path=data \
    --web.listen-address=127.0.0.1:9090 2>prometheus.log &
query() { curl -fs http://127.0.0.1:9090/api/v1/query --data-urlencode "query=$1"; }
has_data() { [[ $(query "$1") == *'"value":'* ]]; }
await has_data 'up == 1'

# Ten steps a second by the clock, however late this loop runs. A step sends 10^9 bytes.
(
    start=${EPOCHREALTIME/./}
    while sleep 0.1; do lab step $(((${EPOCHREALTIME/./} - start) / 100000)); done
) &
sent='rdma_port_transmit_bytes_total{device="dual0",port="1"}'
await has_data "$sent offset 30s > 0"
prints_json '.data.result[0].value[1] | tonumber / 1e10 | . > 0.85 and . < 1.15' true query "rate(${sent}[30s])"

plant dual0 link_downed 1
plant old0 symbol_error 70000
await has_data 'ALERTS{alertstate="firing",check="increase",severity="critical",device="dual0"}'
await has_data 'ALERTS{alertstate="firing",check="saturated",device="old0"}'

# shellcheck disable=SC2016 # They are Grafana's variables.
mapfile -t queries < <(jq -r '(.panels[].targets[].expr, (.templating.list[].query | capture("^label_values\\((?<q>.*), ").q))
    | gsub("\\$__rate_interval"; "30s") | gsub("\\$(instance|device)"; ".+")' /src/deploy/dashboard.json)
equal 'the dashboard has queries' 1 $((${#queries[@]} > 10))
for expression in "${queries[@]}"; do contains "$expression" '"value":' "$(query "$expression")"; done
