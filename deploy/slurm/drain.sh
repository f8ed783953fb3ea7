# shellcheck shell=bash
# shellcheck disable=SC2154 # start.sh sets the shared variables.
# The node's state in Slurm. Nothing here resumes a node, or replaces a reason.
node=${SLURMD_NODENAME:-${HOSTNAME%%.*}}

calls_for_drain() { [[ ,${setting[drain]^^}, == *,"${verdict%%:*}",* ]]; }

# Whoever resumes a node has dealt with what came before, and a repair itself takes links down.
note_outage() {
    touch "$state/outage"
    rm -f "$state/undelivered"
}

predates_outage() { [[ $state/outage -nt $1 ]]; }

# Sets $outage to the node's state and reason if it is out of service. Fails if Slurm does not say.
ask_slurm() {
    local flags reason
    outage=''
    bounded scontrol show node "$node" || return
    flags=$(awk '$1 ~ /^State=/ { print substr($1, 7); exit }' "$work/out")
    reason=$(sed -n 's/^ *Reason=//p' "$work/out")
    [[ -n $flags ]] || { failure="scontrol shows no state for $node" && return 1; }
    if [[ +$flags =~ \+(DOWN|DRAIN|FAIL|MAINT) || -n $reason ]]; then
        outage=$flags${reason:+: $reason}
        note_outage
    fi
}

# The snapshot that showed the fault will be gone, so the reason is kept.
postpone_drain() {
    printf '%s\n' "$1" >"$state/undelivered"
    record "could not drain $node, and will try again: $failure"
}

# drain REASON
drain() {
    if ! ask_slurm; then
        postpone_drain "$1"
    elif [[ -n $outage ]]; then
        record "left $node as it is, $outage"
    elif bounded scontrol update "nodename=$node" state=drain "reason=$1"; then
        note_outage
        record "drained $node: $1"
    else
        postpone_drain "$1"
    fi
}

retry_drain() {
    local verdict
    if verdict=$(cat "$state/undelivered") && calls_for_drain; then drain "$verdict"; fi
}
