# shellcheck shell=bash
# `rdmastat ps` against `rdma resource show qp`, with 10,000 QPs in 100 processes.
roce lab0
rdmastat qp set link lab0 auto pid on
for _ in {1..100}; do hold lab0 rc:100 >/dev/null; done
[[ $(rdmastat -j ps | jq -c '[length, (map(.bound_qps) | add)]') == '[100,10000]' ]]
compare '10,000 QPs, all bound' 1.0 5 'rdmastat ps' 'rdma resource show qp'
compare '10,000 QPs, all bound, JSON' 1.0 5 'rdmastat -j ps' 'rdma -j resource show qp'
