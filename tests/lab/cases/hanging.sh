# shellcheck shell=bash
# A device whose driver never answers costs one deadline, is reported, and hides no other.
# One kernel is enough.
roce lab0
roce lab1
lab add dual0
hold lab0 rc:1 >/dev/null
hold lab1 rc:1 >/dev/null
rdmastat qp bind link lab0/1 lqpn "$(rdma -j resource show qp link lab0/1 | jq 'map(select(.type == "RC"))[0].lqpn')"
rdmastat snapshot start.json
slow lab0 1000000000

# Each returns, and closes its output, while the query is still stuck in the kernel.
run rdmastat check --timeout 2 interval 0.1
contains check '3 UNKNOWN: 1 unknown*lab0/1: the device did not answer in time (2 s)' "$status $out"
plant dual0 link_downed 1
run rdmastat -o check since start.json --timeout 2
contains 'another fault still shows' '3 UNKNOWN: lab0/1: the device did not answer*dual0/1: link_downed rose' "$status $out"
for words in port 'watch 0.1 2' 'snapshot -' 'diff start.json' 'congestion 0.1' ps; do
    # shellcheck disable=SC2086 # The words are to be split.
    fails 'lab0*did not answer in time' rdmastat --timeout 2 $words
    contains "$words shows the others" lab1 "$out"
done
run rdmastat --timeout 2 run output - -- true
contains "run keeps its command's status" '0 *lab1*lab0*did not answer in time' "$status $out $err"
fails 'lab0/1: the device did not answer' rdmastat --timeout 2 watch qp 0.1 1
fails 'lab0/1: the device did not answer' rdmastat-exporter --once --timeout 3
contains 'the exporter' 'success{device="lab0",port="1"} 0*success{device="lab1",port="1"} 1' "$out"

rdmastat show >shown &
sleep 1
equal 'show waits, as rdma does' 0 "$(kill -0 $! && echo $?)"
slow lab0 0
wait $!
contains 'and then has everything' 'link lab0/1*link lab1/1' "$(<shown)"
nobody_is_left() { ! pgrep -x -r R,S,D device-reader >/dev/null; }
await nobody_is_left
succeeds rdmastat check interval 0.1
