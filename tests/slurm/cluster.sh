# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The cases use the variables, and run-cases sets $checkout.
# Slurm on the node of node.sh, and ways to run jobs and to look at the outcome.
# shellcheck source=tests/slurm/node.sh
source "$checkout/tests/slurm/node.sh"
hooks=/usr/share/rdmastat/slurm
state=/run/rdmastat-slurm
records=/var/log/rdmastat-slurm.log

trap '(($? == 0)) || tail -v -n 8 ./*.log "$records"' EXIT

# start_slurm [LINE OF slurm.conf]...: the node's name is not the host's, as on many clusters.
start_slurm() {
    mkdir -p spool/{controller,node}
    printf '%s\n' ClusterName=test 'SlurmctldHost=testhost(127.0.0.1)' SlurmUser=root \
        AuthType=auth/none CredType=cred/none ProctrackType=proctrack/linuxproc MpiDefault=none MailProg=/bin/true \
        CommunicationParameters=NoInAddrAny,NoCtldInAddrAny SlurmdParameters=config_overrides \
        SelectType=select/cons_tres SelectTypeParameters=CR_CPU \
        SchedulerParameters=batch_sched_delay=0,sched_interval=1,nohold_on_prolog_fail \
        "StateSaveLocation=$PWD/spool/controller" "SlurmdSpoolDir=$PWD/spool/node" \
        'NodeName=node1 NodeAddr=127.0.0.1 NodeHostname=testhost CPUs=4' 'PartitionName=all Nodes=node1 Default=YES' \
        "$@" >/etc/slurm/slurm.conf
    : >slurmctld.log
    slurmctld-wlm -D 2>>slurmctld.log &
    await grep -q 'Running as primary' slurmctld.log
    slurmd-wlm -D -N node1 2>slurmd.log &
    await node_is idle
}

start_slurm_for_jobs() { start_slurm "Prolog=$hooks/prolog" "Epilog=$hooks/epilog" "$@"; }

# slurmd calls the gate every second, and the gate lets the health check run once for each ticket.
start_slurm_for_health() {
    printf '%s\n' '#!/bin/bash' "/bin/mv ${PWD@Q}/ticket ${PWD@Q}/running || exit 0" \
        "$hooks/health-check" "/bin/rm ${PWD@Q}/running" >gate
    chmod +x gate
    start_slurm_for_jobs "HealthCheckProgram=$PWD/gate" HealthCheckInterval=1 "$@"
}

health_check() {
    : >"$records"
    touch ticket
    await test ! -e ticket -a ! -e running
}

node_is() { [[ $(sinfo -h -n node1 -o %T) == "$1" ]]; }
has_ended() { [[ -z $(squeue -h "$@") ]]; }

# job COMMAND...: it succeeds under srun, and its epilog has ended. The records are then those of this job alone.
job() {
    : >"$records"
    succeeds srun --quiet bash -c '"$@"' - "$@"
    await has_ended
}

# begin NAME: submits a batch job that runs until `end NAME`, and leaves its id in $id.
begin() {
    id=$(sbatch --parsable -J "$1" -o /dev/null --wrap "touch $1.began; until [ -e $1.end ]; do sleep 0.1; done")
    await test -e "$1.began"
}

end() {
    : >"$records"
    touch "$1.end"
    await has_ended -n "$1"
}

in_service() { equal "$1" none "$(sinfo -h -n node1 -o %E)" && lacks "$1" 'd[ro][aw]' "$(sinfo -h -n node1 -o %T)"; }
# drained LABEL GLOB: the reason starts with GLOB.
drained() { contains "$1" "<drain*|$2" "<$(sinfo -h -n node1 -o '%T|%E')"; }
recorded() { contains "$1" "$2" "$(<"$records")"; }
resume() { scontrol update nodename=node1 state=undrain; }
