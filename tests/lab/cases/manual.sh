# shellcheck shell=bash
# The examples of rdmastat(8) print what the page shows.
# One kernel is enough.
roce lab0
lab add ib0
rdma dev set lab0 name mlx5_0
rdma dev set ib0 name mlx5_1
lab step 1

start_solver() { read -r pid _ <<<"$(hold mlx5_0 rc:2 "$@" name:solver)"; }
set_the_scene() {
    case $example in
    *'qp bind'*) start_solver mr:1 ;;
    *'qp show qp-type'*) start_solver ;;
    esac
    example=${example/4242/${pid-}}
}
examples_hold rdmastat.8 set_the_scene
