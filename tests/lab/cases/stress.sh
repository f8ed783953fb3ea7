# shellcheck shell=bash
# The commands that run for long, while devices come and go, QPs churn, optional counters flip and queries fail.
roce lab0
lab add dual0
# No trouble touches lab2, so every listing must have it.
roce lab2
rdmastat qp set link lab0 auto type,pid on
rdmastat qp set link lab2 auto type,pid on
hold lab2 rc:2 >/dev/null

terminal() { tmux -u -S "$PWD/socket" "$@"; }
trap 'terminal kill-server' EXIT
terminal new-session -d -x 100 -y 30 'rdmastat top interval 0.3; echo $? >top.status; sleep infinity'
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
grows() { (($(stat -c %s "$1") > $2)); }
no_qps_on() { [[ $(rdma resource show qp link "$1") != *'type RC'* ]]; }

# repeat COMMAND: in the background until the time is up. Each round leaves its status in COMMAND.rounds.
end=$((SECONDS + STRESS_SECONDS)) troubles=()
repeat() {
    until ((SECONDS >= end)); do "$1" >&2 && echo 0 || echo $?; done >"$1.rounds" &
    troubles+=($!)
}
devices() { lab add dual1 && roce lab1 && rdma dev set dual1 name moved && lab remove moved && lab remove lab1 && ip link delete eth3; }
qps() {
    local pid
    read -r pid _ <<<"$(hold lab0 rc:1000)"
    kill "$pid"
}
faults() {
    rdmastat set link lab0 optional-counters all && lab failing lab0 && sleep 0.3 && lab failing '' &&
        rdmastat unset link lab0 optional-counters
}
# listing WORD...: it may fail only by naming a device in trouble.
listing() {
    run rdmastat -j "$@"
    echo "$out" >>listings.json
    contains "$* lists the calm device" '"lab2' "$out"
    if [[ $status == 1 && $err ]]; then status=0 err=$(grep -Ev 'lab0|lab1|dual1|moved' <<<"$err" || true); fi
    equal "$*" 'status 0: ' "status $status: $err"
}
listings() {
    listing ps
    listing qp show
    listing show
    scrape && contains 'a scrape has the calm device' 'success{device="lab2",port="1"} 1' "$(<metrics.txt)"
}
for trouble in devices qps faults listings; do repeat "$trouble"; done
wait "${troubles[@]}"

echo "  $(wc -l <qps.rounds),000 QPs and $(($(wc -l <devices.rounds) * 2)) devices came and went"
for trouble in devices qps faults listings; do prints 0 sort -u "$trouble.rounds"; done
for pid in "${lasting[@]}"; do succeeds kill -0 "$pid"; done
for file in watch sets; do await grows "$file.json" "$(stat -c %s "$file.json")"; done
await no_qps_on lab0
succeeds rdmastat show
succeeds rdmastat qp show
succeeds rdmastat ps
succeeds scrape
equal 'descriptors' '' "$(descriptors | awk '$1 > 200')"
contains 'the exporter has settled' 'rdma_ports 4*success{device="lab0",port="1"} 1' "$(<metrics.txt)"
terminal send-keys q
await test -s top.status
equal top 0 "$(<top.status)"
kill "${lasting[@]}"
wait
for file in watch sets listings; do prints true jq -n '[inputs | 1] | length > 0' "$file.json"; done
