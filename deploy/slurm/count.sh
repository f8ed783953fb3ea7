# shellcheck shell=bash
# shellcheck disable=SC2154 # start.sh sets the shared variables.
# A job's own counters. `rdmastat run job` keeps them from the prolog to the epilog, around a command that only waits.
counting=$state/job-${SLURM_JOB_ID:-}.counting

start_counting() {
    local words
    read -ra words <<<"${setting[ports]}"
    mkdir "$counting" && mkfifo "$counting/stop" || return
    # The lock lasts as long as rdmastat does. Slurm kills the prolog's process group, which setsid leaves.
    {
        flock 8
        setsid -f rdmastat -o run job "$SLURM_JOB_ID" "${words[@]}" output - -- timeout 90d grep -q '' >"$counting/lines" 2>"$counting/errors"
    } 8>"$counting/lock" <>"$counting/stop"
}

# Waits until the QPs are unbound and the optional counters are back, and leaves the result in $work/counting.
stop_counting() {
    [[ -p $counting/stop ]] || return 0
    echo 1<>"$counting/stop"
    flock -w "${setting[timeout]}" "$counting/lock" true ||
        echo "rdmastat gave no answer in ${setting[timeout]} s" >>"$counting/errors"
    rm -rf "$work/counting"
    mv "$counting" "$work/counting"
}

record_counts() {
    local line
    [[ -d $work/counting ]] || return 0
    while read -r line; do record "own: $line"; done <"$work/counting/lines"
    while read -r line; do record "could not count all of the job's own: ${line#rdmastat: }"; done <"$work/counting/errors"
}
