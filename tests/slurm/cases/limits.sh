# shellcheck shell=bash
# shellcheck disable=SC2154 # cluster.sh sets the variables.
# Limits that are rates, over short and long times.
settings 'check = increase port_rcv_errors=5/min:critical,symbol_error=120/h:critical'
start_slurm_for_health PrologFlags=Alloc

: >"$records"
succeeds salloc --quiet bash -c 'raise mlx5_0 symbol_error 120; raise mlx5_0 port_rcv_errors 5'
await has_ended
in_service "a short job has an hour's allowance"
recorded 'what is within its limit' 'OK:*rose on mlx5_0/1*port_rcv_errors=5 symbol_error=120'

job raise mlx5_0 symbol_error 121
drained 'one more' 'CRITICAL: mlx5_0/1: symbol_error rose by 121'
resume
job raise mlx5_1 symbol_error 60000
drained 'a failing cable' 'CRITICAL: mlx5_1/1: symbol_error rose by 60000'
recorded 'a failing cable' 'drained node1*symbol_error=60000'
resume

health_check
job raise mlx5_0 symbol_error 100
health_check
job raise mlx5_0 symbol_error 100
in_service 'each job is within the limit'
health_check
drained 'together they are not' 'CRITICAL: mlx5_0/1: symbol_error rose by 200'
resume

# From here on rdmastat runs in a time namespace, and the hooks read the same uptime.
two_hours_pass() {
    ahead=$((${ahead:-0} + 7200))
    rm bin/rdmastat
    printf '#!/bin/bash\nexec unshare --time --fork --boottime %d %q "$@"\n' "$ahead" "$program" >bin/rdmastat
    chmod +x bin/rdmastat
    if mountpoint -q /proc/uptime; then umount /proc/uptime; fi
    unshare --time --fork --boottime "$ahead" cat /proc/uptime >uptime
    mount --bind uptime /proc/uptime
}

health_check
begin long
two_hours_pass
raise mlx5_0 symbol_error 230
end long
health_check
in_service '230 in two hours'

raise mlx5_0 symbol_error 100
health_check
in_service 'the health check has begun a new hour'

begin longer
two_hours_pass
raise mlx5_0 symbol_error 260
end longer
drained '260 in two hours' 'CRITICAL: mlx5_0/1: symbol_error rose by 260'
