# shellcheck shell=bash
# A job's QPs with real Soft-RoCE traffic: binding them, their progress and peers, and pairing.
roce lab0
roce lab1
job=/sys/fs/cgroup/system.slice/slurmstepd.scope/job_42/step_0
mkdir -p "$job"
in_job() { echo "$BASHPID" >"$job/cgroup.procs" && exec "$@" >/dev/null; }
is_listening() { [[ $(ss -Hltn 'sport = 18515') ]]; }
are_connected() { [[ $(rdma resource show qp | grep -c "type RC state RTS.* comm $1") == 2 ]]; }

in_job ibv_rc_pingpong -d lab0 -g 1 -e -n 100000000 &
server=$!
await is_listening
in_job ibv_rc_pingpong -d lab0 -g 1 -e -n 100000000 127.0.0.1 &
client=$!
await are_connected ibv_rc
# Their traffic slows everything else.
kill -STOP "$server"
read -r third _ <<<"$(hold lab1 rc:1)"
echo "$third" >"$job/cgroup.procs"
read -r neighbour _ <<<"$(hold lab0 rc:1)"

fails CAP_NET_ADMIN unprivileged rdmastat qp bind job 42
succeeds rdmastat qp bind job 42 each
prints_json 'map([.ifname, (.lqpn | length)])' '[["lab0",1],["lab0",1],["lab1",1]]' rdma -j statistic qp show
during_interval "plant_set lab0 5 packet_seq_err 8; kill -CONT $server; sleep 0.5; kill -STOP $server" -j ps job 42 by qp interval 0.5
equal 'the worst first' "[[$client,\"moving\",8],[$server,\"moving\",0],[$third,\"idle\",0]]" \
    "$(jq -c 'map([.pid, .progress, .delta.packet_seq_err])' <<<"$out")"

# Each process stands for a host.
jq -rc "map(select(.pid == $client)) | \"gpu03: \(.)\"" <<<"$out" >lists
jq -rc "map(select(.pid == $server)) | \"gpu17: \(.)\"" <<<"$out" >>lists
succeeds unprivileged rdmastat ps from - <lists
contains 'both ends' 'gpu03 lab0/1 to gpu17 lab0/1: 1 QP retransmitting' "$out"

is_at_rest() { [[ $(rdmastat -j ps job 42 by qp interval 0.2 | jq -c 'map(.progress) | unique') == '["idle"]' ]]; }
await is_at_rest
prints_json 'map(select(.rqpn)) | .[0].sq_psn == .[1].rq_psn and .[0].rqpn == .[1].lqpn' true unprivileged rdmastat -j ps by qp
succeeds rdmastat watch qp lqpn "$(jq '.[0].lqpn' <<<"$out")" 0.1 1
contains 'watch names the process of a set that was bound by hand' 'lqpn*ibv_rc_pingpong' "$out"

rdmastat qp bind pid "$neighbour" >/dev/null
succeeds rdmastat qp unbind job 42
prints_json 'map(.cntn)' '[7]' rdma -j statistic qp show

roce rxe0
read -r soft _ <<<"$(hold rxe0 rc:1)"
echo "$soft" >"$job/cgroup.procs"
fails 'rxe0/1*no QP counters*nothing was bound*exclude rxe0/1' rdmastat qp bind job 42
prints_json 'map(.cntn)' '[7]' rdma -j statistic qp show
{ kill -KILL "$server" "$client" && ! wait "$server" "$client"; } 2>/dev/null

rping -s -a 192.0.2.1 >/dev/null 2>&1 &
server=$!
has_listener() { [[ $(rdma resource show cm_id) == *LISTEN* ]]; }
await has_listener
rping -c -a 192.0.2.1 >/dev/null 2>&1 &
await are_connected rping
kill -STOP "$server"
prints_json 'map(select(.comm == "rping") | .peer_address)' '["192.0.2.1","192.0.2.1"]' unprivileged rdmastat -j ps by qp
prints_json 'map(select(.comm == "rping") | .peer.lqpn == .rqpn)' '[true,true]' rdmastat -j ps from - <<<"$out"
kill -KILL "$third" "$neighbour" "$soft"
