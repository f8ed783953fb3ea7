# shellcheck shell=bash
# shellcheck disable=SC2154 # machine sets $kind, and run $out.
# Rails that are set up unlike the others, `expect`, and the other names of a link.
routed_machine
since 0 expect mtu 4096 expect gid-index 3 expect firmware "28.0.1,$(<"$(path_of mlx5_bond_0)/fw_ver")"
judges 0 interval 0 expect mtu 9000
judges '2 mtu mlx5_bond_0/1' interval 0 link bond0 expect mtu 9100
judges '2 gid-index mlx5_bond_0/1' interval 0 link bond0 expect gid-index 2
judges '2 firmware mlx5_bond_0/1' interval 0 link bond0 expect firmware '22.*'
judges '3 unreadable mlx5_bond_0/1' interval 0 link bond0 expect pfc 3

slaves=$(<"$(path_of @bond2)/bonding/slaves")
for name in bond2 "${slaves#* }" 10.0.2.5 ::ffff:10.0.2.5 0000:0000:0000:0000:0000:FFFF:0A00:0205 \
    "$(<"$(path_of mlx5_bond_2/1)/gids/0")"; do
    prints_json 'map(.ifname)' '["mlx5_bond_2"]' host -j port "$name"
done
prints_json '.ifname' '"mlx5_bond_0"' host -j watch 10.0.0.5,10.0.1.5 exclude bond1 0.01 1
fails "no such device '10.0.9.5'" host port 10.0.9.5
succeeds rdmastat-exporter --sysfs "$kind" --once --link 10.0.2.5 expect mtu 9100
contains 'the exporter' 'check="mtu",severity="critical",device="mlx5_bond_2"' "$out"

put "@${slaves#* }" mtu 9216
since 0
put "@${slaves#* }" mtu 1500
since '1 mtu mlx5_bond_2/1'
judges 0 interval 0 expect mtu 1024

routed_machine
address_at mlx5_bond_1 4 0105
since '1 gid-index mlx5_bond_1/1'
address_at mlx5_bond_1
judges '1 no-address mlx5_bond_1/1' interval 0
run host check interval 0 link bond1 expect gid-index 3
contains 'the advice fits the cause' 'no IP address*Give its interface its address' "$out"
since '2 no-address mlx5_bond_1/1'
host snapshot end.json
judges '2 no-address mlx5_bond_1/1' since start.json until end.json

machine connectx8
for n in 0 1 2 3; do put "mlx5_$n/1" pkeys/0 0x7fff pkeys/1 0x0000 pkeys/2 0x8003; done
judges 0 interval 0
put mlx5_2/1 pkeys/1 0x8004
judges 0 interval 0
put mlx5_2/1 pkeys/2 0x0003
judges '1 partition mlx5_2/1' interval 0
run host status setup
contains 'status' 'LID  P_Keys*mlx5_2/1 * 0x7fff,0x8004,0x0003!' "$out"

# A Gen6 card whose switch has a Gen5 uplink, beside others that have none.
rm -r "$kind" && machine connectx8
above=device/../..
put mlx5_3 $above/current_link_width 16 $above/max_link_width 16 $above/../max_link_width 16 \
    $above/current_link_speed '32.0 GT/s PCIe' $above/max_link_speed '64.0 GT/s PCIe' $above/../max_link_speed '32.0 GT/s PCIe'
prints_json '.ports[] | select(.ifname == "mlx5_3") | .pcie | map(.speed_gts)' '[64,32]' host snapshot -
judges 0 interval 0

# As in a DGX Spark, ports of 200 Gb/s in slots of Gen5 x4.
machine dgx-h100
for device in mlx5_1 mlx5_7; do put $device device/current_link_width 4 device/../max_link_width 4; done
judges 0 interval 0 link mlx5_1,mlx5_7
lacks 'that is no note either' notes "$out"
put mlx5_4 device/current_link_speed '16.0 GT/s PCIe' device/../max_link_speed '16.0 GT/s PCIe'
judges '1 pcie-slot mlx5_4/1' interval 0
put mlx5_4 device/current_link_width 4 device/../max_link_width 4
prints_json '.notes | map(.check)' '["pcie-slot"]' host -j check interval 0 link mlx5_4

# Only the rails are held to it, and InfiniBand has no MTU in sysfs.
machine dgx-h100
judges 0 interval 0 expect firmware 28.41.1000
judges '3 absent' interval 0 link mlx5_0 expect mtu 4096

machine aws-p5
succeeds host status setup
lacks 'a port without a LID' LID "$out"
