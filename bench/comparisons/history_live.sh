# shellcheck shell=bash
# `top from` on the last hour of 1,000 made-up hosts, while their files grow. This one runs on the host.
# Ten recorders stand for 999 of them, through hard links, so that they leave the processors to `top`.
made_up_history live 11 370 damage >said &
recorders=$!
terminal() { tmux -u -S "$PWD/socket" "$@"; }
trap 'kill "$recorders"; terminal kill-server' EXIT

# within SECONDS COMMAND...
within() {
    local end=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < end)) || { echo "waited in vain for: ${*:2}" >&2 && return 1; }
        sleep 0.2
    done
}
shows() { [[ $(terminal capture-pane -p) == *$1* ]]; }
since() { jq -n "$EPOCHREALTIME - $1"; }
cpu_seconds() { awk -v ticks="$(getconf CLK_TCK)" '{ print ($14 + $15) / ticks }' "/proc/$top/stat"; }

within 120 grep -qs ready said
for ((host = 11; host < 1000; host++)); do cp -al "live/gpu$((host % 10 + 1))" "live/gpu$host"; done

start=$EPOCHREALTIME
terminal new-session -d -x 80 -y 24 'exec rdmastat top from live'
top=$(terminal display-message -p '#{pane_pid}')
within 300 shows '1000 hosts*OK: no fault seen'
judge 'top from, 1000 hosts' 'seconds to the first screen' "$(since "$start")" 10

start=$EPOCHREALTIME cpu=$(cpu_seconds)
touch damage
within 300 shows '>gpu0 *CAUSE'
judge 'top from, 1000 hosts' 'seconds from fault to screen' "$(since "$start")" 30
sleep "$(jq -n "[45 - $(since "$start"), 0] | max")"
judge 'top from, 1000 hosts' '% of a core' "$(jq -n "($(cpu_seconds) - $cpu) / $(since "$start") * 100")" 20
judge 'top from, 1000 hosts' 'peak memory, MB' "$(awk '/^VmHWM/ { print $2 * 1024 / 1e6 }' "/proc/$top/status")" 500
if shows SILENT; then echo 'a host that records is shown as silent' >&2 && exit 1; fi
