# shellcheck shell=bash
# What a copy of sysfs cannot show: oversized replies, counters that move in steps, and the ethtool of a bond.
lab add wide0
fails 'wide0/1*' rdmastat show
succeeds rdmastat snapshot start.json
prints_json '.[0] | [(.hw_counters | length), .device_counters]' '[160,{"no_completion_cmds":0}]' rdmastat -j -d port
succeeds rdmastat watch 0.1 1 counters RcvHdrOvr159
succeeds rdmastat-exporter --once
contains 'the exporter has them' 'rdma_port_scrape_success{device="wide0",port="1"} 1' "$out"
lab step 1
run rdmastat check since start.json
contains 'they are judged' 'RcvHdrOvr159 rose by 1*no_completion_cmds rose by 1' "$out"

# In a second namespace of the shared mode, the device's own counters must not be opened.
run unshare --net --mount sh -c 'mount -t sysfs sysfs /sys && strace -f -o trace -e trace=openat rdmastat -d port'
contains 'the device is seen' 'wide0/1' "$out"
lacks 'its counters are left alone' no_completion_cmds "$(<trace)"
lab remove wide0

lab add stale0
prints_json '.rate.tx_bytes // empty' $'1000000000\n1000000000' \
    bash -c 'rdmastat -j watch 0.25 12 | tail -n 2'
lab remove stale0

roce lab0
roce lab1
ip link add team0 type bond mode balance-xor miimon 100
for name in eth1 eth2; do ip link set "$name" down && ip link set "$name" master team0; done
ip link set team0 up
rdma link add lab2 type rxe netdev team0
are_slaves_up() { [[ $(cat /sys/class/net/eth[12]/bonding_slave/mii_status) == $'up\nup' ]]; }
await are_slaves_up
prints_json '.[0] | [.role, .rate_gbps, (.slaves | length)]' '["bond",200,2]' rdmastat -j port lab2
rdmastat snapshot start.json link lab2
plant lab0 rx_crc_errors_phy 2
plant lab1 rx_crc_errors_phy 3
prints_json '.[0].delta.rx_crc_errors_phy' 5 rdmastat -j diff start.json link lab2
ip link set eth2 down
run rdmastat check lab2 0
contains 'a slave is down' '1 *slave eth2 is down' "$status $out"
