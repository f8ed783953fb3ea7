# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets $out and $status.
# How rails are set up, from the kernel's GID table, DCB netlink and ARP settings.
for n in 1 2 3; do
    roce "lab$n"
    ip link set "eth$n" mtu 9000
    dcb pfc set dev "eth$n" prio-pfc 3:on
    dcb app add dev "eth$n" dscp-prio 26:3
done
findings() { jq -r '[.findings[] | .check + " " + (.ifname // "-")] | join(", ")' <<<"$out"; }
# finds EXPECTED WORD...: the status of check, and each finding's name and device.
finds() {
    run unprivileged rdmastat -j check interval 0 "${@:2}"
    equal "check ${*:2}" "$1" "$status $(findings)"
}

finds '0 ' expect mtu 4096 expect gid-index 1 expect pfc 3
prints_json '.[] | [.ifname, (.setup | .mtu, .pfc, .trust, .gids[1].gid, .gids[1].roce_version, .addresses[0].address)]' \
    '["lab2",4096,[3],"dscp","::ffff:192.0.2.2",2,"192.0.2.2"]' unprivileged rdmastat -j port 192.0.2.2
equal "the MTU is the driver's" 4096 "$(ibv_devinfo -d lab2 | awk '/active_mtu/ { print $2 }')"
same_as_rdma show link lab3/1
prints "$out" rdmastat show link eth3

rdmastat snapshot start.json
during_interval 'plant lab1 tx_prio0_bytes 1000000000; plant lab2 tx_prio3_bytes 1000000000
    plant lab1 port_xmit_data 250000000; plant lab2 port_xmit_data 250000000' -j check
equal 'RoCE on a lossy priority' '1 lossy-priority lab1' "$status $(findings)"

ip link set eth1 mtu 1500
dcb pfc set dev eth2 prio-pfc 3:off
dcb app flush dev eth3 dscp-prio
finds '1 mtu lab1, pfc lab2, trust lab3'
run rdmastat status setup
contains 'the odd ones are marked' 'lab1/1 *192.0.2.1/32 *1024!*lab2/1 * off! *lab3/1 * not-dscp!' "$out"
ip link set eth1 mtu 9000
dcb pfc set dev eth2 prio-pfc 3:on
dcb app add dev eth3 dscp-prio 26:3

# The kernel fills the table in the background.
has_gid() { grep -q "$2" "/sys/class/infiniband/lab2/ports/1/gids/$1"; }
ip address add 192.0.2.99/32 dev eth2
await has_gid 2 c000:0263
ip address delete 192.0.2.2/32 dev eth2
await has_gid 1 '^[0:]*$'
finds '1 gid-index lab2'
ip address delete 192.0.2.99/32 dev eth2
await has_gid 2 '^[0:]*$'
finds '1 no-address lab2'
run rdmastat -j check since start.json link lab2
equal 'an address that has gone' '2 no-address lab2' "$status $(findings)"

ip address add 198.51.100.2/24 dev eth2
ip address add 198.51.100.3/24 dev eth3
await has_gid 1 c633:6402
finds '1 arp -'
echo 1 | tee /proc/sys/net/ipv4/conf/eth{2,3}/arp_ignore >/dev/null
finds '0 '

# A driver without DCB has no PFC that is off.
roce rxe4
finds '3 unreadable rxe4' link rxe4 expect pfc off
