# shellcheck shell=bash
# What each port is taken for, and that one fault is one finding.
tally='group_by(.role) | map("\(length) \(.[0].role)") | join(", ")'

machine connectx8
prints_json "$tally" '"6 physical, 16 plane"' host -j port all
prints_json 'map(.parent) | unique' '["mlx5_2"]' host -j port smi2
for port in mlx5_1/1 smi1/{1..4}; do put "$port" counters/link_downed 1; done
since '2 increase mlx5_1/1'
host snapshot all.json all
for port in mlx5_1/1 smi1/{1..4}; do put "$port" counters/link_downed 2; done
judges '2 increase mlx5_1/1' since all.json all

take_down smi1/2
judges '1 port-down smi1/2' interval 0 link smi1

# A read of one of these would never end.
machine hgx-b200
for file in "$kind"/class/infiniband/mlx5_[0-3]/ports/1/{counters/symbol_error,hw_counters/out_of_buffer}; do
    rm "$file" && mkfifo "$file"
done
judges 0 interval 0.01 expect ports 8 expect rate 400
judges '3 no-ports' interval 0 link mlx5_0
prints_json "$tally" '"4 bridge, 12 physical"' host -j -d port all
prints_json '.[0].counters' '{}' host -j port mlx5_2
succeeds rdmastat-exporter --sysfs "$kind" --once --all
# Without the right to read the VPD, a refused counter tells.
rm -r "$kind" && machine hgx-b200
rm "$kind"/class/infiniband/*/device/vpd -f
judges 0 interval 0.01

machine azure
prints_json "$tally" '"1 auxiliary, 9 vf"' host -j port all
put mana_0/1 hw_counters/total_fatal_error 1 hw_counters/current_rate 5
run host check since start.json
contains mana 'mana_0/1: total_fatal_error rose by 1' "$out"
lacks 'a level is not judged' current_rate "$out"
machine azure
take_down mlx5_ib3/1
judges '2 port-down mlx5_ib3/1' interval 0

machine mlx5-switchdev
prints_json "$tally" '"16 physical, 272 representor, 4 vf"' host -j port all
judges 0 interval 0 expect ports 16 expect rate 200
put rdma_rail0/2 hw_counters/vport_req_transport_retries_exceeded 1
since '1 increase rdma_rail0/2'
put rdma_vf_rail0/1 hw_counters/req_transport_retries_exceeded 1
since '1 increase rdma_vf_rail0/1'
host snapshot start.json
put rdma_rail1 hw_counters/rx_icrc_encapsulated 3
since '1 increase rdma_rail1/18'
host snapshot start.json
for port in rdma_rail2/{1..72}; do put "$port" counters/symbol_error 3; done
since '1 increase rdma_rail2/18'
host snapshot start.json
take_down rdma_vf_rail1/1
put @rdma_vf_rail1 carrier_down_count 2
since 0
contains 'it is noted' 'the VF has gone idle' "$out"
# A VF in a pod leaves its representor to speak for it.
rm -r "$(readlink -f "$(path_of rdma_vf_rail0)")" "$(path_of rdma_vf_rail0)"
since 0
prints_json 'map(select(.role == "representor") | .port)' '[2]' host -j port
take_down rdma_rail3/54 '3: Disabled'
judges '2 port-down rdma_rail3/54, expect-ports' interval 0 expect ports 16
contains 'the uplink is named' '16 expected: rdma_rail3/54 is DOWN"' "$out"

machine sriov
judges '2 expect-ports' interval 0 expect ports 8
judges 0 interval 0 expect ports 2 expect rate 400
prints_json 'map(.parent)' '["mlx5_1"]' host -j port mlx5_7
put mlx5_2/1 counters/port_xmit_data 0
since 0
judges '2 port-down mlx5_5/1' interval 0 link mlx5_5

machine mlx5-bond
judges 0 interval 0 expect ports 4 expect rate 400
put @enp79s0f1np1 statistics/rx_crc_errors 7
since '1 increase mlx5_bond_1/1'
machine mlx5-bond
put @enp24s0f1np1 carrier 0 operstate down speed -1 bonding_slave/mii_status down
since '1 slave-down mlx5_bond_0/1'
contains 'the slave is named' enp24s0f1np1 "$out"
prints_json '.[0].rate_gbps' 200 host -j port
machine mlx5-bond
put @enp24s0f1np1 bonding_slave/state backup
prints_json '.[0].rate_gbps' 200 host -j port
