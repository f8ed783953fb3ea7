# shellcheck shell=bash
# Whether `watch` grows over 10,000 samples.
roce lab0
mkfifo lines
rdmastat -j watch interval 0.01 counters 'port_xmit_data,np_*,rx_prio3_*' >lines &
watcher=$!
exec 3<lines
head -n 500 <&3 >/dev/null
read -r memory descriptors < <(footprint "$watcher")
head -n 10000 <&3 >/dev/null
judge_growth 'watch, 10,000 samples' "$watcher" "$memory" "$descriptors"
kill "$watcher"
