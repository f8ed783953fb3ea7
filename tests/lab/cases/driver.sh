# shellcheck shell=bash
# The lab itself, read through sysfs and ethtool: other cases trust these values.

roce lab0
lab add dual0
lab add old0
cd /sys/class/infiniband || exit

lab step 20
prints 5000237939 cat lab0/ports/1/counters/port_xmit_data
prints 4294967295 cat old0/ports/1/counters/port_xmit_data

set_port dual0/2 DOWN
plant dual0/2 link_downed 300
plant dual0/2 local_link_integrity_errors 3
plant dual0/2 symbol_error -5
prints $'0\n255\n3\n0\n15' cat dual0/ports/1/counters/link_downed \
    dual0/ports/2/counters/{link_downed,local_link_integrity_errors,excessive_buffer_overrun_errors,symbol_error}

plant lab0 np_cnp_sent 500
prints_json '.[].np_cnp_sent' $((126 + 20 * 27 + 500)) rdma -j statistic show link lab0/1
fails 'Invalid argument' plant lab0 bogus 1

rdma statistic qp bind link lab0/1 lqpn "$(hold lab0 rc:1 | cut -d' ' -f2)"
plant_set lab0 4 packet_seq_err 9
prints_json '.[].packet_seq_err' 9 rdma -j statistic qp show link lab0/1

plant lab0 rx_prio3_pause 7
succeeds ethtool -S eth1
contains 'ethtool statistics' $'rx_prio3_pause: 7\n*tx_global_pause_duration: 0' "$out"

set_port dual0/2 INIT 1X SDR
prints $'2: INIT\n2.5 Gb/sec (1X SDR)' cat dual0/ports/2/{state,rate}

lab remove dual0
prints $'lab0\nold0' ls
