# shellcheck shell=bash
# `rdmastat show` against iproute2's `rdma statistic show`.
rdma -V

lab add port0
compare '1 port' 1.0 40 'rdmastat show' 'rdma statistic show'

lab remove port0
for n in {1..128}; do lab add "dual$n"; done
# A ratio means nothing unless both do the same work.
cmp <(rdmastat show) <(rdma statistic show)
cmp <(rdmastat -j show) <(rdma -j statistic show)
compare '256 ports, text' 0.75 15 'rdmastat show' 'rdma statistic show'
compare '256 ports, JSON' 0.75 15 'rdmastat -j show' 'rdma -j statistic show'
peak_memory '256 ports, text' 8 rdmastat show
peak_memory '256 ports, JSON' 8 rdmastat -j show

lab delay_us 2000
compare '256 ports, 2 ms a query' 0.2 6 'rdmastat show' 'rdma statistic show'
peak_memory '256 ports, 2 ms a query' 8 rdmastat show
