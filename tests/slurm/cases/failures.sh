# shellcheck shell=bash
# shellcheck disable=SC2154 # cluster.sh sets the variables.
# Whatever is broken, jobs run, and the record says that nothing is known.
start_slurm_for_health

# stand_in NAME COMMAND
stand_in() {
    mkdir -p other && printf '#!/bin/bash\n%s\n' "$2" >"other/$1" && chmod +x "other/$1"
}

# The machine may have an rdmastat of its own, so a link to nowhere would not do.
rm bin/rdmastat
if command -v rdmastat; then mount --bind /dev/null "$(command -v rdmastat)"; fi
job true
in_service 'no rdmastat'
recorded 'no rdmastat' 'UNKNOWN: the prolog*UNKNOWN: rdmastat'
settings 'drain = critical,unknown'
job true
drained 'unknown drains if asked to' 'UNKNOWN: rdmastat'
resume
ln -s "$program" bin/rdmastat

stand_in rdmastat 'echo broken >&2; exit 2'
settings "path = $PWD/other"
job true
in_service 'status 2 without a verdict'
recorded 'status 2 without a verdict' 'UNKNOWN: rdmastat ended with status 2: broken'

stand_in rdmastat 'exec sleep 60'
settings "path = $PWD/other" 'timeout = 1'
job true
in_service 'rdmastat hangs'
recorded 'rdmastat hangs' 'UNKNOWN: rdmastat gave no answer in 1 s'
rm other/rdmastat

counter=$(port mlx5_0)/counters/symbol_error
echo garbage >"$counter"
settings
job true
in_service 'an unreadable counter'
recorded 'an unreadable counter' 'UNKNOWN: mlx5_0/1:*symbol_error'
job raise mlx5_1 link_downed 1
drained 'it hides no other fault' 'CRITICAL: mlx5_1/1: link_downed'
echo 0 >"$counter"
resume

settings 'check = expect prots 8'
job true
in_service 'a wrong word'
recorded 'a wrong word' 'UNKNOWN:*prots'
settings 'drian = never'
job raise mlx5_1 link_downed 1
in_service 'a wrong setting'
recorded 'a wrong setting' 'UNKNOWN: nothing is judged: /etc/rdmastat/slurm-hooks.conf:3:*drian'

stand_in scontrol 'echo Unable to contact slurm controller >&2; exit 1'
settings "path = $PWD/other"
job raise mlx5_1 link_downed 2
in_service 'scontrol fails'
recorded 'scontrol fails' 'could not drain node1*Unable to contact'
settings
health_check
drained 'the drain is made up for' 'CRITICAL: mlx5_1/1: link_downed rose by 2'
resume
health_check
in_service 'and only once'
