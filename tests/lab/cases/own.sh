# shellcheck shell=bash
# shellcheck disable=SC2016 # The commands expand them.
# `run own` and the Slurm hooks bind a job's QPs, count them apart from a neighbour's, and put everything back.
roce lab0
rdmastat set link lab0 optional-counters cc_rx_ce_pkts
read -r neighbour _ <<<"$(hold lab0 rc:1)"
rdmastat qp bind pid "$neighbour" >/dev/null

state() { echo "$(rdma -j statistic qp show | jq -c 'map(.cntn)') $(rdma statistic mode)"; }
before=$(state)
is_as_before() { [[ $(state) == "$before" ]]; }

# A job whose process has lost its parent. Set 5 holds its two QPs and the anchor.
cat >job <<'END'
source /boot/prelude.sh
source /src/tests/lab/guest/watching.sh
read -r pid _ <<<"$(hold lab0 rc:2)"
echo "$pid" >pid
[[ -z ${1:-} ]] || echo "$pid" >"$1/cgroup.procs"
is_bound() { [[ $(rdma -j statistic qp show) == *'"cntn":5'*'"lqpn":['*,*,*']'* ]]; }
await is_bound
END
is_gone() { [[ ! -e /proc/$(<pid)/fd/0 ]]; }

run rdmastat -j run own output - -- bash -c 'source job; rdma statistic mode >during; rdmastat -j ps >processes
    plant_set lab0 5 packet_seq_err 9; plant_set lab0 4 packet_seq_err 100; kill "$pid"; await test ! -e "/proc/$pid"; exit 3'
equal 'counted to the end, although its QPs have gone' '3 [2,9,1,null,109]' \
    "$status $err$(jq -c '.[0] | [.own.qps, .own.retransmissions, .own.other_processes, .own.cnps_received, .delta.packet_seq_err]' <<<"$out")"
contains 'the optional counters were on' cc_rx_ce_pkts,cc_rx_cnp_pkts,cc_tx_cnp_pkts "$(<during)"
equal 'ps does not take the anchor for a sharer' '[[4],[5]]' "$(jq -c 'map(.cntn)' processes)"
equal 'put back' "$before" "$(state)"

for signal in TERM KILL; do
    rm -f ready
    setsid rdmastat run own -- bash -c 'source job; : >ready; exec sleep infinity' 2>report &
    await test -e ready
    kill "-$signal" "$!"
    wait "$!" 2>/dev/null || true
    if [[ $signal == TERM ]]; then contains 'reported after a signal' 'Its own 2 QPs*resent*9 times' "$(<report)"; else await is_as_before; fi
    equal "put back after SIG$signal, with the QPs alive" "$before" "$(state)"
    kill -KILL -- "-$!"
    await is_gone
done

# The first to end must not take the optional counters from the other.
mkfifo go
rdmastat run own -- sh -c ': >first; read -r _ <go' 2>/dev/null &
await test -e first
run rdmastat run own -- bash -c "echo >go; while [[ -e /proc/$!/fd/0 ]]; do sleep 0.05; done; rdma statistic mode"
contains 'two at once' 'cc_tx_cnp_pkts*No QP of the command was seen' "$out$err"
equal 'the last puts back' "$before" "$(state)"

fails CAP_NET_ADMIN unprivileged rdmastat run own -- echo ran
equal 'and the command does not start' '' "$out"

# The hooks, called as slurmd would.
cgroup=/sys/fs/cgroup/system.slice/slurmstepd.scope/job_42/step_0
mkdir -p "$cgroup" /etc/rdmastat
trap 'rm -r /etc/rdmastat' EXIT
printf '%s\n' 'count = yes' 'drain = never' 'timeout = 120' 'path = /opt/bin' "file = $PWD/records" >/etc/rdmastat/slurm-hooks.conf
hook() { SLURM_JOB_ID=42 SLURM_JOB_USER=ann bash "/src/deploy/slurm/$1"; }
hook prolog
bash job "$cgroup"
plant_set lab0 5 local_ack_timeout_err 7
kill -KILL "$(<pid)"
await is_gone
hook epilog
contains 'the record of a job that was killed' 'job=42 user=ann own: lab0/1: 2 QPs,*1 other process*resent 16 times*local_ack_timeout_err=7' "$(<records)"
equal "one line for its one port" 1 "$(grep -c own: records)"
lacks 'no failure' 'could not' "$(<records)"
equal 'the epilog puts back' "$before" "$(state)"

rdmastat qp unbind pid "$neighbour" >/dev/null
kill "$neighbour"
rdmastat qp set link lab0 auto pid on
fails 'auto mode is on' rdmastat run own -- true
