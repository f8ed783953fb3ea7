# shellcheck shell=bash
# For cases that change the machine while a command samples it.

# await COMMAND...: until it succeeds. It counts tries and not seconds, so its patience grows with the load.
await() {
    for _ in {1..2400}; do
        "$@" && return
        sleep 0.05
    done
    echo "gave up waiting for: $*" && return 1
}

# watching WORD...: starts rdmastat with its output in the files watched and watched.err.
watching() {
    : >watched
    rdmastat "$@" >watched 2>watched.err &
    watcher=$!
    await test -s watched
}

is_asleep() { [[ $(<"/proc/$watcher/wchan") == *poll* ]]; }
has_grown() { (($(stat -c %s watched) > $1)); }

# between_samples COMMAND...: runs it, and waits until two more samples have been written.
between_samples() {
    "$@"
    for _ in 1 2; do await has_grown "$(stat -c %s watched)"; done
}

stop_watching() { kill "$watcher" && { wait "$watcher" || true; }; }

# during_interval 'COMMAND LINE' WORD...: like `run rdmastat WORD...`, with the line run after the first sample.
# shellcheck disable=SC2034 # The cases read them.
during_interval() {
    # It is stopped as it begins to sleep. Looking for it there could miss the whole interval.
    : >/tmp/trace
    strace -D -o /tmp/trace -e trace=ppoll -e inject=ppoll:signal=STOP:when=1 rdmastat "${@:2}" >/tmp/run.out 2>/tmp/run.err &
    watcher=$!
    await grep -q 'stopped by SIGSTOP' /tmp/trace
    eval "$1"
    kill -CONT "$watcher"
    status=0
    wait "$watcher" || status=$?
    out=$(</tmp/run.out) err=$(</tmp/run.err)
}
