# shellcheck shell=bash
# The kernel names the thread that made a QP, and nobody once that has ended. rdmastat names the process.
roce lab0
threads_of() { find "/proc/$1/task" -mindepth 1 -maxdepth 1 ! -name "$1" -printf '%f\n' | sort -n | xargs; }
has_no_sets() { [[ $(rdmastat -j qp show) == '[]' ]]; }

read -r pid a b c d <<<"$(hold lab0 name:solver rc:1 thread:rc:1 thread:ud:1 ended:rc:1)"
read -r first _ <<<"$(threads_of "$pid")"
read -r other _ <<<"$(hold lab0 name:other lost:rc:1)"
prints_json 'map([.pid, .comm, .qps])' "[[null,null,1],[$pid,\"solver\",4]]" unprivileged rdmastat -j ps
prints_json 'map(.pid)' "[$pid]" rdmastat -j ps pid "$first"
fails '1 QP whose owner is not visible' rdmastat qp bind link lab0/1 pid "$other"
prints '' rdmastat qp bind link lab0/1 pid "$first"
bound "[[4,[$b]]]"
rdmastat qp unbind link lab0/1 cntn 4
prints '' rdmastat qp bind link lab0/1 pid "$pid"
bound "[[4,[$a,$b,$c,$d]]]"
kill "$pid" "$other"
await has_no_sets

rdmastat qp set link lab0 auto type,pid on
read -r pid _ <<<"$(hold lab0 name:solver thread:rc:1 ended:rc:1)"
thread=$(threads_of "$pid")
prints_json 'map(select(.pid) | [.pid, .cntn, .counters.rx_write_requests])' "[[$pid,[4,5],9]]" rdmastat -j ps
prints_json '[.cntn, .pid, .comm]' "[4,$pid,\"solver\"]"$'\n'"[5,$pid,\"solver\"]" rdmastat -j watch qp pid "$pid" 0.01 1
prints_json '.cntn' 4 rdmastat -j watch qp pid "$thread" 0.01 1
prints_json 'map([.pid, .comm])' "[[$thread,\"worker\"],[null,null]]" rdmastat -j qp show
same_as_rdma qp show
run rdmastat-exporter --once --processes
contains 'the exporter' "rdma_process_rx_write_requests_total{device=\"lab0\",port=\"1\",pid=\"$pid\",comm=\"solver\",workload=\"\"} 9" "$out"
