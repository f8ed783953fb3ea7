# shellcheck shell=bash
# shellcheck disable=SC2154 # cluster.sh sets the variables.
# The health check alone, with no job and nothing between slurmd and it.
start_slurm "HealthCheckProgram=$hooks/health-check" HealthCheckInterval=1

await test -e "$state/health.json"
raise mlx5_0 req_transport_retries_exceeded 12
await grep -qs 'health-check WARNING:.*req_transport_retries_exceeded' "$records"
sleep 2
in_service 'a peer died'

link_state mlx5_1 down
await node_is drained
drained 'a dead port' 'CRITICAL: mlx5_1/1'
