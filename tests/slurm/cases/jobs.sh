# shellcheck shell=bash
# shellcheck disable=SC2154 # cluster.sh sets the variables.
# What drains a node after a job, and what is only recorded.
start_slurm_for_jobs

job raise mlx5_0 port_xmit_data 5000
in_service 'a healthy job'
recorded 'a healthy job' 'job=1 user=root OK: no findings'
lacks 'traffic is not listed' 'rose on' "$(<"$records")"
equal 'nothing is left' '' "$(find "$state" -name 'job-*' -o -name 'work.*')"

job raise mlx5_0 symbol_error 60000
in_service 'a warning'
recorded 'a warning' 'job=2 user=root WARNING: mlx5_0/1: symbol_error rose by 60000*rose on mlx5_0/1 in * s: symbol_error=60000'
await grep -q 'symbol_error=60000' syslog
contains 'syslog has it' 'daemon.warn rdmastat: job=2 user=root WARNING: mlx5_0/1' "$(<syslog)"

job eval 'raise mlx5_0 req_transport_retries_exceeded 12; raise mlx5_0 symbol_error 1'
in_service 'a peer died'
recorded 'a peer died' 'WARNING:*req_transport_retries_exceeded=12'

: >"$records"
succeeds salloc --quiet true
await has_ended
in_service 'no prolog ran'
recorded 'no prolog ran' 'OK:*only the present state: no prolog ran'

begin lost
succeeds rm "$state/job-$id.json"
end lost
in_service 'the snapshot is missing'
recorded 'the snapshot is missing' 'OK:*only the present state'

link_state mlx5_1 down
succeeds salloc --quiet true
await has_ended
drained 'a dead port needs no snapshot' 'CRITICAL: mlx5_1/1'
link_state mlx5_1 up
resume

link_state mlx5_1 down
id=$(sbatch --parsable -o /dev/null --wrap 'touch ran')
await node_is drained
drained 'a dead rail at the start' 'CRITICAL: mlx5_1/1'
recorded 'a dead rail at the start' 'at the start of the job*the job is refused'
await eval "[[ \$(squeue -h -j $id -o %T) == PENDING ]]"
succeeds test ! -e ran
lacks 'the job waits, and is not held' held "$(squeue -h -j "$id" -o %r)"
scancel "$id"
settings 'drain = never'
resume
job true
recorded 'drain = never refuses no job' 'CRITICAL: mlx5_1/1*at the start of the job'
link_state mlx5_1 up

settings 'check = severity increase=critical'
job raise mlx5_0 symbol_error 1
drained 'a chosen severity' 'CRITICAL: mlx5_0/1: symbol_error'
settings
resume

begin first
waiting=$(sbatch --parsable --exclusive -o /dev/null --wrap true)
raise mlx5_1 link_downed 1
end first
drained 'a flap' 'CRITICAL: mlx5_1/1: link_downed rose by 1'
recorded 'a flap' 'drained node1: CRITICAL*link_downed=1'
equal 'the next job did not slip in' PENDING "$(squeue -h -j "$waiting" -o %T)"
resume
await has_ended
in_service 'an old flap'

settings 'check = expect ports 2 expect rate 400'
job true
in_service 'expectations are met'
settings 'check = expect ports 3' 'check = expect rate 400' 'drain = never'
job true
in_service 'drain = never'
recorded 'drain = never' 'CRITICAL:*3'
