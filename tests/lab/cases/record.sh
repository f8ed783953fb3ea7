# shellcheck shell=bash
# The recorder through device churn and kills, and what report, watch and top make of it.
# One kernel is enough.
job=/sys/fs/cgroup/system.slice/slurmstepd.scope/job_77/step_0
samples() { cat history/*/*.gz | gzip -dc | jq -c 'select(type == "array" or .snapshot)' | wc -l; }
has_samples() { (($(samples 2>/dev/null) >= $1)); }
# A sample that is under way may have been read before the change.
let_it_see() { await has_samples $(($(samples 2>/dev/null) + 2)); }
start() {
    rdmastat record history interval 0.3 2>>log &
    recorder=$!
    let_it_see
}

start
contains 'before any device' 'no RDMA ports to record yet' "$(<log)"
fails 'another recorder' rdmastat record history
roce lab0
lab add dual0
lab add old0
mkdir -p "$job"
read -r holder _ < <(hold lab0 rc:2)
echo "$holder" >"$job/cgroup.procs"
await grep -qsx slurm:77 -r history --include '*.jobs'
plant lab0 packet_seq_err 5
set_port dual0/1 DOWN 4X EDR
let_it_see
kill -KILL "$recorder"
wait "$recorder" || true

set_port dual0/1 ACTIVE 4X EDR
rdma dev set dual0 name renamed0
plant old0 symbol_error 3
start
lab remove old0
let_it_see
# It gets a new GUID, so it is another card.
lab add old0
let_it_see
kill "$recorder"
succeeds wait "$recorder"

run rdmastat -j report history
equal 'the verdict' 2 "$status"
events() { jq -r '.findings[] | select(.ifname) | .ifname as $link | .events[] | "\($link) \(.check) \(.counter) \(.value)"' <<<"$out"; }
for event in 'renamed0 link-down null 1' 'lab0 increase packet_seq_err 5' 'old0 increase symbol_error 3' 'old0 vanished'; do
    contains "$event" "$event" "$(events)"
done
run rdmastat -j report history job 77
contains 'the job' 'lab0 increase packet_seq_err 5' "$(events)"
equal 'a replay' 5 "$(rdmastat -j watch from history lab0 2>/dev/null | jq -s 'map(.delta.packet_seq_err) | add')"

terminal() { tmux -u -S /tmp/record/socket "$@"; }
trap 'terminal kill-server' EXIT
shows() { [[ $(terminal capture-pane -p) == *$1* ]]; }
terminal new-session -d -x 100 -y 24 'rdmastat top from history'
succeeds await shows 'n next, b back'
terminal send-keys N N N N N N N N N N
succeeds await shows 'renamed0/1*This is the last sample'
terminal send-keys B B B B B B B B B B
succeeds await shows 'no RDMA devices now'
