# shellcheck shell=bash
# For cases that change the machine while a command samples it.

# await COMMAND...: until it succeeds.
await() {
    for _ in {1..600}; do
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
    rdmastat "${@:2}" >/tmp/run.out 2>/tmp/run.err &
    watcher=$!
    await is_asleep
    kill -STOP "$watcher"
    eval "$1"
    kill -CONT "$watcher"
    status=0
    wait "$watcher" || status=$?
    out=$(</tmp/run.out) err=$(</tmp/run.err)
}
