# shellcheck shell=bash
# run as a wrapper: the command and its caller behave as they would without it.
# One kernel is enough.
lab add ib0

echo 'exit 7' >script && chmod +x script
run rdmastat run -- ./script
contains 'a script needs no #!' '7 *ib0/1' "$status $err"
run env --ignore-signal=CHLD rdmastat run -- ./script
equal 'its status is seen although SIGCHLD is ignored' 7 "$status"
inherited=(env --ignore-signal=HUP --block-signal=USR1)
signals=(grep -E '^Sig(Blk|Ign)' /proc/self/status)
prints "$("${inherited[@]}" "${signals[@]}")" "${inherited[@]}" rdmastat run output /dev/null -- "${signals[@]}"
prints "$(ls /proc/self/fd)" rdmastat run output /dev/null -- ls /proc/self/fd

# start COMMAND...: in a process group of its own, as a shell starts a job.
start() {
    rm -f ready
    setsid env --default-signal "$@" >job.out 2>job.err &
    job=$!
    await test -e ready
}
finish() { status=0 && wait "$job" || status=$?; }

start bash -c 'for i in 1 2; do rdmastat run -- sh -c "[ -e ready ] || { : >ready; exec sleep infinity; }"; echo went on; done'
kill -INT -- "-$job"
finish
contains 'Ctrl-C stops the calling loop, after the report' '130 <> *ib0/1' "$status <$(<job.out)> $(<job.err)"

start bash -c 'rdmastat run -- sh -c "trap \"exit 5\" INT; : >ready; while :; do sleep 0.1; done"; echo "went on with $?"'
kill -INT -- "-$job"
finish
equal 'unless the command deals with it' 'went on with 5' "$(<job.out)"

cat >counter <<'END'
trap 'echo TERM' TERM
trap 'echo USR1' USR1
trap 'exit 0' XCPU
: >ready
while :; do read -rt 0.05 <>idle; done
END
mkfifo idle
has_seen() { [[ $(<job.out) == *$1* ]]; }
for wrapper in env setsid; do
    start rdmastat run -- "$wrapper" bash counter
    # Two signals that come close together merge, and would hide that one came twice.
    kill -STOP "$job"
    kill -TERM -- "-$job"
    [[ $wrapper == setsid ]] || await has_seen TERM
    # Far longer than signals to a group may lie apart, as on a loaded machine.
    sleep 0.3
    kill -CONT "$job"
    await has_seen TERM
    kill -USR1 "$job"
    await has_seen USR1
    kill -XCPU "$job"
    finish
    equal "$wrapper: a signal to the group and one to rdmastat each come once" $'0 TERM\nUSR1' "$status $(<job.out)"
done

start rdmastat run -- bash counter
witness=$(pgrep -x -P "$job" signal-witness)
kill -STOP "$witness"
kill -TERM -- "-$job"
await has_seen TERM
kill -USR1 "$job"
await has_seen USR1
kill -XCPU "$job"
finish
equal 'also if it is the witness that is late' $'0 TERM\nUSR1' "$status $(<job.out)"

start rdmastat run -- bash counter
kill -TERM "$(pgrep -x -P "$job" signal-witness)"
is_passed_on() { sleep 0.3 && kill -TERM "$job" && sleep 0.3 && has_seen TERM; }
await is_passed_on
kill -XCPU "$job"
finish
contains 'an earlier signal to the witness hides none' '0 TERM' "$status $(<job.out)"
equal 'no process stays' '' "$(pgrep -x signal-witness || true)"
