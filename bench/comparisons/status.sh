# shellcheck shell=bash
# `status` against `port`, which reads more counters and fewer other files.
for n in {1..16}; do lab add "ib$n"; done
compare '16 ports' 1.0 15 'rdmastat status' 'rdmastat port'
lab delay_us 1000
compare '16 ports, 1 ms a query' 1.0 10 'rdmastat status' 'rdmastat port'
