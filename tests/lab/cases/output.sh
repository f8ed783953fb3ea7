# shellcheck shell=bash
# Output that cannot be written, and text that other people control.
# One kernel is enough.

roce lab0

to_full_disk() { "$@" >/dev/full; }
fails 'No space left' to_full_disk rdmastat show
fails 'No space left' to_full_disk rdmastat -j show
fails 'No space left' to_full_disk rdmastat help

# Descriptor 4 writes to a pipe whose only reader has gone.
mkfifo pipe
exec 3<>pipe
exec 4>pipe 3<&-
to_closed_pipe() { "$@" >&4; }
run to_closed_pipe rdmastat show
contains 'a closed pipe is not a success' 'status [1-9]' "status $status"
fails 'Broken pipe' to_closed_pipe env --ignore-signal=PIPE rdmastat show

rdmastat qp set link lab0/1 auto pid on
for name in $'a\e[2Jb\a' $'a\nlink x/1 b' $'a\xff\xc3(b' $'a\xc2\x9b2Jb' $'a"\\\tb'; do
    read -r pid _ <<<"$(hold lab0 rc:1 "name:$name")"
    succeeds rdmastat qp show link lab0/1 pid "$pid"
    contains "${name@Q} is shown" "pid $pid comm a*b* rx_write_requests " "$out"
    equal "${name@Q} adds no record" lab0/1 "$(links_in "$out")"
    lacks "${name@Q} cannot drive a terminal" $'[\e\a\t\xc2\x9b]' "$out"
    succeeds iconv -f UTF-8 -t UTF-8 <<<"$out"

    prints_json 'map(.comm | test("^a[\\s\\S]+b"))' '[true]' rdmastat -j qp show link lab0/1 pid "$pid"
    succeeds iconv -f UTF-8 -t UTF-8 <<<"$out"
done

read -r pid _ <<<"$(hold lab0 rc:1 'name:é "q" \x')"
prints_json '.[].comm' '"é \"q\" \\x"' rdmastat -j qp show link lab0/1 pid "$pid"

on_terminal() { TERM=xterm script -qec "$*" /dev/null; }
succeeds on_terminal rdmastat check interval 0
contains 'a verdict has colour on a terminal' $'\e\\[1;32mOK' "$out"
prints $'OK: no findings; 1 of 1 port active\r' on_terminal NO_COLOR=1 rdmastat check interval 0
unheard() { "$@" >/dev/null; }
run unheard rdmastat check since missing
contains 'a failure is not lost with the output' '3 rdmastat: *missing' "$status $err"
