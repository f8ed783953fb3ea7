# shellcheck shell=bash
# The README's daily uses print what it shows.
# One kernel is enough.
roce lab0
rdma dev set lab0 name mlx5_0
lab step 1

job=/sys/fs/cgroup/system.slice/slurmstepd.scope/job_42/step_0
mkdir -p "$job"
read -r pid _ <<<"$(hold mlx5_0 name:solver rc:2)"
echo "$pid" >"$job/cgroup.procs"

# measure_during LINE: has the example's command run LINE between its two samples.
measure_during() {
    local words=${example#rdmastat }
    # shellcheck disable=SC2086 # The words are to be split.
    during_interval "$1" ${words%% | *}
    echo "$out" >measured
    example="cat measured${words#"${words%% | *}"}"
}

set_the_scene() {
    case $example in
    *congestion) measure_during 'lab step 3; plant mlx5_0 cc_rx_cnp_pkts 12000; plant mlx5_0 rp_cnp_handled 12000' ;;
    *'ps '*) measure_during 'plant_set mlx5_0 4 packet_seq_err 15' ;;
    esac
}
examples_hold README.md set_the_scene '^. rdmastat'
