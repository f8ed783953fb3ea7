# shellcheck shell=bash
# shellcheck disable=SC2154 # cluster.sh sets the variables.
# HealthCheckProgram, as slurmd runs it.
start_slurm_for_health

health_check
in_service 'a healthy node'
equal 'a healthy node leaves no record' '' "$(<"$records")"

raise mlx5_0 symbol_error 3
health_check
in_service 'a warning'
recorded 'a warning' 'health-check WARNING: mlx5_0/1: symbol_error rose by 3'
health_check
equal 'it is recorded once' '' "$(<"$records")"

raise mlx5_0 link_downed 1
health_check
drained 'a flap between two checks' 'CRITICAL: mlx5_0/1: link_downed rose by 1'
health_check
drained 'it never resumes' 'CRITICAL: mlx5_0/1: link_downed rose by 1'
raise mlx5_0 link_downed 1
resume
health_check
in_service 'the cable was reseated during the drain'

link_state mlx5_1 down
scontrol update nodename=node1 state=drain reason='new memory'
health_check
drained "another's reason stays" 'new memory'
resume

succeeds scontrol create reservation=work starttime=now duration=60 users=root flags=maint nodes=node1
await node_is maint
health_check
in_service 'a maintenance reservation'
scontrol delete reservation=work

settings 'boot_grace = 999999999'
health_check
in_service 'a node that has just booted'
settings
health_check
drained 'a dead port' 'CRITICAL: mlx5_1/1'
