# shellcheck shell=bash
# The examples of rdmastat-ps(8) print what the page shows.
# One kernel is enough.
roce lab0
rdma dev set lab0 name mlx5_0
lab step 1

job=/sys/fs/cgroup/system.slice/slurmstepd.scope/job_42/step_0
mkdir -p "$job"
read -r pid _ <<<"$(hold mlx5_0 name:solver rc:2 thread:ud:1)"
read -r second _ <<<"$(hold mlx5_0 name:solver rc:2)"
echo "$pid" >"$job/cgroup.procs"
echo "$second" >"$job/cgroup.procs"

set_the_scene() {
    case $example in
    *'by job'*) rdmastat qp bind link mlx5_0/1 pid "$second" ;;
    esac
    example=${example/4242/$pid}
}
# connections.sh and own.sh have the traffic for the other examples.
examples_hold rdmastat-ps.8 set_the_scene 'rdmastat (ps$|ps pid|ps by job|qp bind link)'
