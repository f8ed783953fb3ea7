# shellcheck shell=bash
# shellcheck disable=SC2154 # cluster.sh sets the variables.
# Jobs side by side, and the drains of others.
start_slurm_for_jobs

begin early
raise mlx5_0 symbol_error 7
begin late
raise mlx5_0 symbol_error 2
end late
recorded 'each job has its own start' 'job=2 *symbol_error=2'
end early
recorded 'each job has its own start' 'job=1 *symbol_error=9'

begin a
begin b
begin c
raise mlx5_0 link_downed 1
end a
drained 'the first job to end' 'CRITICAL: mlx5_0/1: link_downed rose by 1'
resume
end b
in_service 'one flap drains once'
recorded 'the other job has it on record' 'CRITICAL: mlx5_0/1: link_downed*present state decides: OK'
link_state mlx5_1 down
end c
drained 'a fault that is still there' 'CRITICAL: mlx5_1/1'
link_state mlx5_1 up
resume

begin healthy
begin faulty
scontrol update nodename=node1 state=drain reason='new memory'
end healthy
drained 'a healthy job resumes nothing' 'new memory'
raise mlx5_0 link_downed 1
end faulty
drained "another's reason stays" 'new memory'
recorded "another's reason stays" 'CRITICAL:*left node1 as it is*new memory'
resume

begin rebooted
begin dead
echo 11111111-2222-3333-4444-555555555555 >boot_id
mount --bind boot_id /proc/sys/kernel/random/boot_id
settings 'drain = critical,unknown'
raise mlx5_0 link_downed 1
end rebooted
in_service 'a snapshot of another boot'
recorded 'a snapshot of another boot' 'OK:*only the present state'
settings 'boot_grace = 999999999'
link_state mlx5_1 down
end dead
in_service 'a link that is not up yet'
recorded 'a link that is not up yet' 'CRITICAL: mlx5_1/1'
