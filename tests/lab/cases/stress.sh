# shellcheck shell=bash
# The commands that run for long, while devices come and go, QPs churn, optional counters flip and queries fail.
roce lab0
lab add dual0
rdmastat qp set link lab0 auto type,pid on

terminal() { tmux -u -S "$PWD/socket" "$@"; }
trap 'terminal kill-server' EXIT
terminal new-session -d -x 100 -y 30 'rdmastat top interval 0.3; echo $? >top.status; sleep 600'
terminal send-keys p
rdmastat -j watch interval 0.2 counters '*' >watch.json 2>/dev/null &
lasting=($!)
rdmastat -j watch qp interval 0.3 >sets.json 2>/dev/null &
lasting+=($!)
rdmastat-exporter --processes 2>/dev/null &
lasting+=($!)
scrape() { curl -fs --max-time 60 -o metrics.txt http://127.0.0.1:9879/metrics; }
await scrape
descriptors() { for pid in "${lasting[@]}"; do find "/proc/$pid/fd" -lname '*' | wc -l; done; }

# repeat COMMAND...: in the background until the time is up. Each round leaves a line in COMMAND.rounds.
end=$((SECONDS + STRESS_SECONDS)) troubles=()
repeat() {
    until ((SECONDS >= end)); do "$@" && echo; done >"$1.rounds" &
    troubles+=($!)
}
devices() { lab add dual1 && roce lab1 && rdma dev set dual1 name moved && lab remove moved && lab remove lab1 && ip link delete eth2; }
qps() {
    local pid
    read -r pid _ <<<"$(hold lab0 rc:1000)"
    kill "$pid"
}
faults() {
    rdmastat set link lab0 optional-counters all
    lab failing lab0 && sleep 0.3 && lab failing ''
    rdmastat unset link lab0 optional-counters
}
listings() {
    for words in ps 'qp show' show; do
        # shellcheck disable=SC2086 # They are words.
        timeout 60 rdmastat -j $words >>listings.json 2>/dev/null || echo "$words: $?" >>statuses
    done
    scrape || echo "scrape: $?" >>statuses
}
touch statuses
for trouble in devices qps faults listings; do repeat "$trouble"; done
wait "${troubles[@]}" || true

echo "  $(wc -l <qps.rounds),000 QPs and $(($(wc -l <devices.rounds) * 2)) devices came and went"
for trouble in devices qps faults listings; do succeeds test -s "$trouble.rounds"; done
equal 'no listing crashed or hung' '' "$(grep -v '^\(ps\|qp show\|show\): 1$' statuses || true)"
succeeds kill -0 "${lasting[@]}"
succeeds scrape
equal 'descriptors' '' "$(descriptors | awk '$1 > 200')"
contains 'the exporter has settled' 'rdma_ports 3*success{device="lab0",port="1"} 1' "$(<metrics.txt)"
terminal send-keys q
await test -s top.status
equal top 0 "$(<top.status)"
kill "${lasting[@]}"
wait
for file in watch sets listings; do prints true jq -n '[inputs | 1] | length > 0' "$file.json"; done
