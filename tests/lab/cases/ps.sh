# shellcheck shell=bash
# Processes, jobs in real cgroups, and whose counters are whose.
roce lab0
prints 'No process has a QP on these links.' rdmastat ps

# hold_in CGROUP WORD...: prints the pid.
hold_in() {
    local pid
    read -r pid _ <<<"$(hold lab0 "${@:2}")"
    mkdir -p "/sys/fs/cgroup/$1" && echo "$pid" >"/sys/fs/cgroup/$1/cgroup.procs" && echo "$pid"
}
first=$(hold_in system.slice/slurmstepd.scope/job_42/step_0 rc:2 ud:1 name:solver)
second=$(hold_in system.slice/slurmstepd.scope/job_42/step_1 rc:1 name:$'a\e[2Jb')
third=$(hold_in kubepods/burstable/pod1a-2b/c rc:1)

prints_json 'map([.pid, .user, .qps, .job, .counters])' \
    "[[$first,\"root\",3,\"slurm:42\",{}],[$second,\"root\",1,\"slurm:42\",{}],[$third,\"root\",1,\"pod:1a-2b\",{}]]" unprivileged rdmastat -j ps
succeeds rdmastat ps
contains 'types, states and the command that binds' "solver*2 RC/*1 UD/*rdmastat qp bind link lab0/1 pid $first" "$out"
lacks 'a name stays text' $'\e' "$out"

rdmastat qp bind link lab0/1 pid "$first"
rdmastat qp bind link lab0/1 pid "$second"
prints_json 'map(.counters.rx_write_requests)' '[4,5,null]' rdmastat -j ps
prints_json 'map([.job, .counters.rx_write_requests])' '[["pod:1a-2b",null],["slurm:42",9]]' rdmastat -j ps by job
during_interval 'plant_set lab0 5 packet_seq_err 8' -j ps interval 1.5
equal 'rates' "[[$second,8,true]]" "$(jq -c 'map(select(.delta.packet_seq_err > 0) | [.pid, .delta.packet_seq_err, .rate.packet_seq_err > 1])' <<<"$out")"

rdmastat qp bind link lab0/1 pid "$third" cntn 5
prints_json 'map([.counters.rx_write_requests, .shared[0].cntn])' '[[4,null],[null,5],[null,5]]' rdmastat -j ps
succeeds rdmastat ps
contains 'a shared set is shown once' 'set 5 is shared, now by*rx_write_requests*set 5 is shared; see above' "$out"

prints_json 'map([.pid, .qps])' '[[null,5]]' unshare -pf --mount-proc rdmastat -j ps
no_process_has_a_qp() { [[ $(rdma resource show qp) != *' pid '* ]]; }
during_interval "kill $first $second $third; await no_process_has_a_qp" -j ps interval 1.5
equal 'processes that end midway' '0 []' "$status $err$out"

rdmastat qp set link lab0 auto pid on
read -r pid _ <<<"$(hold lab0 rc:2)"
prints_json 'map([.pid, .bound_qps, .counters.rx_write_requests])' "[[$pid,2,4]]" rdmastat -j ps

step=system.slice/slurmstepd.scope/sEKNKTV3WPV500/step_0
task=$(SLURM_JOB_ID=77 hold_in "$step/user/task_0" rc:1)
prints_json 'map(.job)' '["slurm:sEKNKTV3WPV500"]' unprivileged rdmastat -j ps pid "$task"
prints_json 'map(.job)' '["slurm:77"]' rdmastat -j ps pid "$task"
mkdir -p "/sys/fs/cgroup/$step/slurm"
(exec -a 'slurmstepd: [43.0]' sleep infinity) &
echo $! >"/sys/fs/cgroup/$step/slurm/cgroup.procs"
await grep -q slurmstepd "/proc/$!/cmdline"
prints_json 'map(.job)' '["slurm:43"]' unprivileged rdmastat -j ps pid "$task"
