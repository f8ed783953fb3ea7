# shellcheck shell=bash
# Reading needs no privilege; a change says which one it lacks, and changes nothing.

roce lab0
read -r pid a b <<<"$(hold lab0 rc:2 mr:1)"
rdma statistic qp bind link lab0/1 lqpn "$a"

for view in show 'mode supported' 'qp show' 'qp mode' 'show mr'; do
    read -ra words <<<"$view"
    prints "$(rdma statistic "${words[@]}")" unprivileged rdmastat "${words[@]}"
done

fails CAP_NET_ADMIN unprivileged rdmastat set link lab0/1 optional-counters all
fails CAP_NET_ADMIN unprivileged rdmastat unset link all optional-counters
fails CAP_NET_ADMIN unprivileged rdmastat qp set link lab0/1 auto type on
fails CAP_NET_ADMIN unprivileged rdmastat qp bind link lab0/1 lqpn "$b"
fails CAP_NET_ADMIN unprivileged rdmastat qp unbind link lab0/1 cntn 4
prints '' rdma statistic mode
bound "[[4,[$a]]]"

# A container with its own network namespace has no counters in sysfs.
prints "$(rdma statistic show)" unshare --net rdmastat show
kill "$pid"
