# shellcheck shell=bash
# `fabric check` against ibqueryerrors, on ibsim. This one runs on the host.
# shellcheck disable=SC2154 # bench/run and simulator.sh set them.
ours='rdmastat fabric check only counter threshold all interval 0'
theirs='ibqueryerrors --skip-sl'
near="env LD_PRELOAD=$preload"
far="env LD_PRELOAD=$checkout/build/libround_trip.so:$preload"
read -ra attached <<<"$near"

measure_tree() {
    simulate < <(fat_tree "${@:2}" | wire)
    route_once
    compare "$1 hosts, 200 us round trip" 0.2 1 "$far $ours" "$far $theirs"
    compare "$1 hosts" 0.67 3 "$near $ours" "$near $theirs"
    ms_a_port=$(jq -n "$last_ms / $(fabric -j counters | jq length)")
}
measure_tree 1,024 32 32 16
smaller=$ms_a_port
measure_tree 4,000 20 20 10 10 10
judge 'time a port, 4,000 against 1,024' '' "$(jq -n "$ms_a_port / $smaller")" 1.25

# No subnet manager stays running.
peak_memory '4,000 hosts, check all' 64 "${attached[@]}" rdmastat fabric check all skip subnet-manager
judge '4,000 hosts, check all' seconds "$last_seconds" 60
fabric snapshot saved.json
peak_memory '4,000 hosts, check since' 64 "${attached[@]}" rdmastat fabric check since saved.json skip subnet-manager
