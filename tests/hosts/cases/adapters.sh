# shellcheck shell=bash
# PCIe, firmware, temperature, GIDs, uverbs and the counters of each driver.
machine dgx-h100
put mlx5_5 device/current_link_width 4
judges '1 pcie-link mlx5_5/1' interval 0
judges '2 pcie-link mlx5_5/1' interval 0 severity pcie-link=critical
succeeds rdmastat-exporter --sysfs "$kind" --once severity pcie-link=critical
contains 'the exporter takes the same word' 'rdma_check_status 2*check="pcie-link",severity="critical"' "$out"
run host status
contains status 'mlx5_5/1 *Gen5 x4! *below the Gen5 x16' "$out"
put mlx5_5 device/../max_link_width 4
judges '1 pcie-slot mlx5_5/1' interval 0
put mlx5_5 device/current_link_width 16 device/../max_link_width 16
# A card's two functions share one link.
put mlx5_1 device/current_link_speed '16.0 GT/s PCIe'
put mlx5_2 device/current_link_speed '16.0 GT/s PCIe'
judges '1 pcie-link mlx5_1/1' interval 0
machine dgx-h100
above=device/../..
put mlx5_3 $above/current_link_width 8 $above/max_link_width 16 \
    $above/current_link_speed '32.0 GT/s PCIe' $above/max_link_speed '32.0 GT/s PCIe'
judges '1 pcie-link mlx5_3/1' interval 0
contains 'the link above' 'above its switch' "$out"

rm -r "$kind" && machine dgx-h100
prints_json '.links[2] | [.pci_address, .driver, .driver_version, .numa_node, .pcie_width]' \
    '["0000:18:00.0","mlx5_core","25.10-2.4.1",0,16]' host -j status
put mlx5_6 device/aer_dev_correctable $'RxErr 4\nTOTAL_ERR_COR 4'
since '1 increase mlx5_6/1'
judges 0 interval 0.01 threshold all
put mlx5_6 device/aer_dev_correctable 'TOTAL_ERR_COR 0' device/aer_dev_fatal 'TOTAL_ERR_FATAL 1'
since '2 increase mlx5_6/1'

machine dgx-h100
put mlx5_10 fw_ver 28.39.1002
judges '1 firmware mlx5_10/1' interval 0
machine dgx-h100
sensor=$(cd "$(path_of mlx5_4)" && echo device/hwmon/*)
put mlx5_4 "$sensor/temp1_input" 104000
judges 0 interval 0 cables
put mlx5_4 "$sensor/temp1_input" 107000
judges '1 temperature mlx5_4/1' interval 0 cables
run host status
contains 'a hot adapter' 'mlx5_3/1 * 58*mlx5_4/1 * 107!*is at 107 C, and its limit is 105' "$out"
judges 0 interval 0
judges '3 absent, temperature mlx5_4/1' interval 0 max-ber 1e-12
run rdmastat-exporter --sysfs "$kind" --once --cables
contains 'the exporter' 'check="temperature"*device="mlx5_4"*rdma_adapter_temperature_celsius{device="mlx5_4",port="1"} 107' "$out"
prints_json '[.ports[].temperature_c] | max' 107 host snapshot - cables
put mlx5_4 "$sensor/temp1_input" 0
prints_json '.links | map(.temperature_c) | unique' '[null,58]' host -j status
machine dgx-h100
put mlx5_2/1 gids/0 0000:0000:0000:0000:0000:0000:0000:0000
judges '1 no-gid mlx5_2/1' interval 0
judges '2 no-gid mlx5_2/1' interval 0 link mlx5_2
put mlx5_2/1 gids/3 0000:0000:0000:0000:0000:ffff:c000:0201
judges 0 interval 0
rm -r "$(path_of mlx5_11)"/device/infiniband_verbs
judges '2 no-uverbs mlx5_11/1' interval 0

machine dgx-h100
for port in mlx5_{0,3,4}/1; do put "$port" counters/port_xmit_wait 4294967295; done
since 0
equal 'saturated waiting is noted' 3 "$(jq '.notes | length' <<<"$out")"
succeeds host check since start.json
contains 'in one line' 'mlx5_0/1, mlx5_3/1, mlx5_4/1: port_xmit_wait has stopped' "$out"
put mlx5_0/1 hw_counters/req_transport_retries_exceeded 2
since '1 increase mlx5_0/1'
put mlx5_0/1 counters/symbol_error 900
since '2 increase mlx5_0/1, increase mlx5_0/1'
since '2 increase mlx5_0/1' ignore 'req_*' increase symbol_error=120/h:critical
judges '1 threshold mlx5_0/1' interval 0 threshold symbol_error=10:warning
succeeds host status
contains 'old errors are marked, and no fault' 'mlx5_0/1 *900!*OK: no findings' "$out"
put mlx5_0/1 counters/symbol_error 65535
judges '2 saturated mlx5_0/1' interval 0.01 increase symbol_error=120/h:critical

while read -r name place counter port; do
    machine "$name"
    put "$place" "hw_counters/$counter" 5
    run host check since start.json
    contains "$name" "[12] *$port: $counter rose by 5" "$status $out"
done <<END
aws-p5 rdmap80s0 no_completion_cmds rdmap80s0/1
broadcom bnxt_re4/1 max_retry_exceeded bnxt_re4/1
pollara ionic_7/1 req_tx_retry_excd_err ionic_7/1
omnipath hfi1_0/1 RcTimeOut hfi1_0/1
mlx4 mlx4_0/2 sq_num_tree mlx4_0/2
mlx4 mlx4_0 num_cqovf mlx4_0/1
END

# Where a port has no counter folder, the device's is not opened.
machine aws-p5
rm -r "$(path_of rdmap79s0/1)/hw_counters" "$(path_of rdmap79s0)/hw_counters/cmds_err"
mkfifo "$(path_of rdmap79s0)/hw_counters/cmds_err"
prints_json '.[0].device_counters' null host -d -j port rdmap79s0
