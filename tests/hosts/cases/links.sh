# shellcheck shell=bash
# Links that are down, slow or flapping.
machine dgx-h100
judges 0 interval 0 expect ports 8 expect rate 400
judges '2 port-down mlx5_8/1' interval 0 link mlx5_8
judges 0 interval 0 link 'mlx5_*'
take_down mlx5_4/1
since '2 link-down mlx5_4/1'
succeeds host diff start.json link mlx5_4
contains diff 'went from ACTIVE to DOWN (Polling)' "$out"
lacks diff 'nothing moved' "$out"
prints_json 'map([.previous_state, .state])' '[["ACTIVE","DOWN"]]' host -j diff start.json link mlx5_4
for words in 'watch mlx5_4 0.01 1' 'watch mlx5_4 0.01 1 --csv' 'watch mlx5_4 0.01 1 counters tx_bytes' \
    'congestion mlx5_4 0.01' 'run link mlx5_4 output - -- true'; do
    # shellcheck disable=SC2086 # The words are to be split.
    succeeds host $words
    contains "$words" DOWN "$out"
done
prints_json '.[0].conclusions' '["link-down"]' host -j congestion mlx5_4 0.01
judges '2 port-down mlx5_4/1' interval 0
contains 'the reason' 'has carried traffic' "$out"
forget mlx5_4/1
judges '2 port-down mlx5_4/1, expect-ports' interval 0 expect ports 8 expect rate 400
contains 'the reason, and the rail alone' '7 ports like it are up*8 expected: mlx5_4/1 is DOWN"' "$out"
run host status
contains status '2 *mlx5_4/1 *DOWN! *CRITICAL: 1 critical; 11 of 14 ports active' "$status $out"

for port in mlx5_{0,3,5,6}/1; do take_down "$port" && forget "$port"; done
run host -o check interval 0
contains 'most rails have been dead since the start' '1 WARNING: mlx5_0/1: the port is DOWN' "$status $out"

machine dgx-h100
rm "$(path_of mlx5_4)"
judges '2 expect-ports' interval 0 expect ports 8 expect rate 400
contains 'a card that is missing is not blamed on the slower ones' '8 expected"' "$out"

# Only a link that a job needs is critical.
machine dgx-h100
put mlx5_8/1 counters/link_downed 1
judges '1 port-down mlx5_8/1' interval 0
judges '2 port-down mlx5_8/1' interval 0 severity port-down=critical
machine dgx-h100
put @ens6f1 carrier_up_count 1
judges '1 port-down irdma1/1' interval 0
machine dgx-h100
put @ens6f0 carrier_down_count 2
since '1 increase irdma0/1'
contains 'the reason' 'no rail, and was not in use' "$out"
since '2 increase irdma0/1' link irdma0,mlx5_0
since '2 increase irdma0/1' increase link_downed=0:critical
machine dgx-h100
put mlx5_1/1 counters/link_downed 1
since '1 increase mlx5_1/1'
put mlx5_0/1 counters/link_downed 1
since '2 increase mlx5_0/1, increase mlx5_1/1'
"$make_host" dgx-h100 dgx-h100 1
put mlx5_1/1 counters/link_downed 1
since '2 increase mlx5_1/1'
machine dgx-h100
take_down mlx5_1/1 && forget mlx5_1/1 && put mlx5_1/1 counters/link_downed 1
judges '2 port-down mlx5_1/1' interval 0
machine dgx-h100
for port in mlx5_{0,3,4,5,6,9,10,11}/1; do take_down "$port" && forget "$port" && put "$port" counters/link_downed 1; done
run host -o check interval 0
contains 'rails that never came to be used' '2 CRITICAL: mlx5_0/1' "$status $out"
machine dgx-h100
take_down mlx5_8/1 '2: Polling'
since 0
take_down mlx5_8/1 '4: PortConfigurationTraining'
since '1 link-training mlx5_8/1'

machine dgx-h100
put mlx5_9/1 rate '200 Gb/sec (2X NDR)'
since '1 rate-fell mlx5_9/1'
judges '1 slow-port mlx5_9/1' interval 0
judges '2 expect-ports, expect-rate mlx5_9/1' interval 0 expect ports 8 expect rate 400
contains 'the rail alone' '8 expected: mlx5_9/1 runs at 200"' "$out"
succeeds host diff start.json link mlx5_9
contains diff 'the rate fell from 400 to 200 Gb/s' "$out"

machine omnipath
put hfi1_0/1 rate '50 Gb/sec (2X EDR)'
since '1 rate-fell hfi1_0/1'
take_down hfi1_0/1 && forget hfi1_0/1
judges '1 no-link' interval 0
judges 0 interval 0 expect ports 0

# A flap or CRC errors, on every driver.
for names in 'e810 irdma0 ens785f0' 'broadcom bnxt_re1 enp64s0np0' 'pollara ionic_2 benic3p1' 'dgx-h100 mlx5_2 enp41s0f1np1'; do
    read -r name device interface <<<"$names"
    machine "$name"
    put "@$interface" statistics/rx_crc_errors 9
    since "1 increase $device/1"
    put "@$interface" statistics/rx_crc_errors 0 carrier_down_count 2
    since "2 increase $device/1" link "$device"
done
put mlx5_2/1 counters/link_downed 1
since '1 increase mlx5_2/1'
since 0 ignore link_downed
since 0 increase link_downed=1
prints_json '.links | map(.flaps) | add' 1 host -j status
