# shellcheck shell=bash
# The share of a port's firmware time that each lasting view takes, with 100 counter sets at 1 ms a query.
seconds=${FIRMWARE_SECONDS:-30}
roce lab0
read -r pid _ <<<"$(hold lab0 rc:100)"
rdmastat qp bind pid "$pid" each >/dev/null
lab delay_us 1000

# share NAME COMMAND...
share() {
    lab queries 0
    timeout "$seconds" "${@:2}" >/dev/null 2>&1 || true
    judge "$1" "percent of $seconds s" "$(jq -n "$(lab queries) / $seconds / 10")" 5
}
scraped_each_second() {
    rdmastat-exporter --processes &
    trap 'kill $!' EXIT
    while sleep 1; do curl -s 127.0.0.1:9879/metrics || true; done
}
export -f scraped_each_second

share watch rdmastat watch
share 'watch qp' rdmastat watch qp
share record rdmastat record history
share exporter bash -c scraped_each_second
share top bash -c '(sleep 1; echo -n c; sleep infinity) | TERM=xterm script -qc "rdmastat top" /dev/null'
