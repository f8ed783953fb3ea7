# shellcheck shell=bash
# The modules and the FEC of RoCE ports, held against ethtool, and the checks on them.

# words PAGE OFFSET NUMBER..., bytes PAGE OFFSET NUMBER..., text OFFSET TEXT: write into the next module.
bytes() {
    local at=$(($1 * 128 + $2)) value
    for value in "${@:3}"; do memory[at++]=$((value & 255)); done
}
words() {
    local at=$2 value
    for value in "${@:3}"; do bytes "$1" "$at" $((value >> 8)) "$value" && at=$((at + 2)); done
}
text() {
    local i code padded
    printf -v padded %-16s "$2"
    for ((i = 0; i < 16; i++)); do printf -v code %d "'${padded:i:1}" && bytes 0 $(($1 + i)) "$code"; done
}
plug() {
    local i all=() escapes
    for ((i = 0; i < 19 * 128; i++)); do all[i]=${memory[i]:-0}; done
    printf -v escapes '\\x%02x' "${all[@]}"
    printf %b "$escapes" >memory
    ethtool -E "$1" <memory
}

sff8636() {
    memory=()
    bytes 0 0 0x11 7
    words 0 22 0x2980 0 32950
    words 0 34 7943 8511 6026 9120 3250 3300 3350 3400 8913 9333 9772 10233
    bytes 0 128 0x11 0 0x23
    bytes 0 146 20 0
    text 148 Mellanox && text 168 MFA1A00-C020 && text 196 MT2110FT01234
    bytes 0 184 0x42 0x32
    bytes 0 220 0x3c
    words 3 128 $((80 * 256)) $((-10 * 256)) $((70 * 256)) 0
    words 3 144 36300 29700 34650 31350
    words 3 176 34674 468 17378 933 0 0 0 0 34674 724 17378 1445
}

cmis() {
    memory=()
    bytes 0 0 0x18 0x40 0 6
    words 0 14 0x3440 32710
    bytes 0 85 2 0x11 0x1c 0x84 1 0xff
    bytes 0 128 0x18
    text 129 NVIDIA && text 148 MMS1V00-WM && text 166 MT2314FT05678
    bytes 0 164 0x41 0x33
    bytes 0 202 0 0x0c
    bytes 0 212 6
    bytes 1 159 3 7
    words 2 128 $((75 * 256)) $((-5 * 256)) $((70 * 256)) 0 36300 29700 34650 31350
    words 2 176 50119 2570 31623 5129 0 0 0 0 50119 1288 31623 2570
    words 0x11 154 14125 15136 13490 14791 0 0 0 0 35000 35500 36000 36500 0 0 0 0 11220 10471 12023 9550
}

# The same lines from both programs: a name and its values, to two decimals.
ours() {
    jq -r '.[0].cable | "name \(.vendor) \(.part) \(.revision) \(.serial)",
        ({temperature: [.temperature_c, .temperature_limits_c[]], voltage: [.voltage_v, .voltage_limits_v[]],
          rx: [.lanes[].rx_dbm, .rx_limits_dbm[]], tx: [.lanes[].tx_dbm, .tx_limits_dbm[]], bias: [.lanes[].bias_ma]} |
         to_entries[] | "\(.key) \(.value | join(" "))")' <<<"$out" |
        awk '$1 != "name" { for (i = 2; i <= NF; i++) $i = sprintf("%.2f", $i) } 1'
}
theirs() {
    ethtool -m "$1" | awk -F ' *: ' '
        function take(name, text) { values[name] = values[name] sprintf(" %.2f", text) }
        function dbm(text) { sub(/.*\/ /, "", text); return text }
        /Vendor (name|PN|rev|SN)/ { sub(/ +$/, "", $2); name = name " " $2 }
        /\(Chan(nel)? [5-8]\)/ || /: O(n|ff)$/ { next }
        /Module temperature +:/ { take("temperature", $2) }
        /Module voltage +:/ { take("voltage", $2) }
        /R(cvr|eceiver) signal/ { take("rx", dbm($2)) }
        /Transmit avg optical power/ { take("tx", dbm($2)) }
        /Laser tx bias current \(/ { take("bias", $2) }
        / alarm threshold/ {
            what = /temperature/ ? "temperature" : /voltage/ ? "voltage" : /output power/ ? "tx" : /rx power/ ? "rx" : ""
            limits[what, /high/] = what ~ /x$/ ? dbm($2) : $2
        }
        END {
            print "name" name
            split("temperature voltage rx tx", order, " ")
            for (i = 1; i <= 4; i++) {
                take(order[i], limits[order[i], 0]); take(order[i], limits[order[i], 1])
                print order[i] values[order[i]]
            }
            print "bias" values["bias"]
        }'
}

# finds EXPECTED WORD...: the status of `check cables WORD...`, and each finding with its port and serial.
finds() {
    run rdmastat -j check cables "${@:2}"
    equal "check cables ${*:2}" "$1" \
        "$err$status$(jq -j '.findings[] | " \(.check) \(.ifname) \(.cable_serial)"' <<<"$out")"
}

roce lab0
roce lab1
sff8636 && plug eth1
cmis && plug eth2
for n in 0 1; do
    succeeds rdmastat -j cables lab$n 0.01
    equal "the module of lab$n" "$(theirs eth$((n + 1)))" "$(ours)"
done

lab module_reads 0
succeeds rdmastat record once count 1 interval 0.01
reads=$(lab module_reads)
lab module_reads 0
succeeds rdmastat record often count 5 interval 0.01
equal 'the recorder reads a module once' "$reads" "$(lab module_reads)"
contains 'and keeps its serial' MT2314FT05678 "$(gzip -dc often/*/*.gz)"

# lab0 counts as mlx5 does on a new kernel. lab1 has only the standard FEC statistics.
plant lab0 listed 5
plant lab0 rx_bits_phy $((10 ** 15))
plant lab0 rx_corrected_bits_phy 4000
for lane in 0 1 2 3; do
    plant lab0 "rx_err_lane_${lane}_phy" 1000
    plant lab1 "fec_lane$lane" $((70 + lane))
done
plant lab1 listed -100
plant lab1 fec_uncorrectable 2
ethtool --set-fec eth2 encoding llrs
fec=$(ethtool --json -I --show-fec eth2 | jq -c '.[0] | [.active[0], (.statistics |
    .corrected_bits.total, .corrected_bits.lanes, .uncorrectable_blocks.total)]')
equal 'ethtool sees what was planted' '["LLRS",286,[70,71,72,73],2]' "$fec"
prints_json '.ports[0].cables[0] | [(.fec | sub("-"; "")), .raw_errors, .lane_errors, .effective_errors]' "$fec" \
    unprivileged rdmastat snapshot - link lab1 cables
prints_json '.[0] | [.fec, .raw_ber, .effective_ber, .vouches_for_ber, .period, .cable, .unread]' \
    '["RS",4e-12,0,3e-15,"since clear",null,["the module needs CAP_NET_ADMIN"]]' unprivileged rdmastat -j cables lab0
run unprivileged rdmastat cables
equal 'the privilege is named once' '0 rdmastat: lab0/1, lab1/1: the module needs CAP_NET_ADMIN' "$status $err"
contains 'and the rest is shown' 'lab0/1 * RS *lab1/1 * LL-RS' "$out"

lab module_reads 0
succeeds rdmastat check 0
succeeds rdmastat status
succeeds rdmastat snapshot plain.json
succeeds rdmastat-exporter --once
equal 'no module is read unasked' 0 "$(lab module_reads)"
run rdmastat cables since plain.json
contains 'a snapshot without cables' "0 *lab0/1, lab1/1: *needs the word 'cables'" "$status $err"

succeeds rdmastat snapshot start.json cables
finds 0 since start.json
finds '1 cable-ber lab0 MT2110FT01234' interval 0 max-ber raw=1e-12
plant lab0 rx_bits_phy $((10 ** 12))
plant lab0 rx_corrected_bits_phy 50000000
plant lab0 rx_err_lane_2_phy 50000000
plant lab1 fec_uncorrectable 1000
finds '1 cable-lane lab0 MT2110FT01234 cable-ber lab1 MT2314FT05678' since start.json
prints_json 'map([.ifname, .raw_errors, .effective_errors, .bits_are_estimated])' \
    '[["lab1",0,1000,true],["lab0",50000000,0,false]]' rdmastat -j cables since start.json

words 0x11 188 1000 && words 0 14 $((76 * 256)) && text 166 MT2501FT00001 && plug eth2
finds '1 cable-light lab1 MT2501FT00001 cable-temperature lab1 MT2501FT00001' link lab1 interval 0
run rdmastat check cables link lab1 since start.json
contains 'another cable' 'note *lab1/1: its cable was changed; the serial was MT2314FT05678' "$out"

run rdmastat-exporter --once --cables
for line in 'rdma_cable_receive_power_dbm{device="lab1",port="1",lane="1"} -10' \
    'rdma_cable_bit_errors_total{device="lab0",port="1",stage="raw"} 50004000' \
    'rdma_cable_bit_error_ratio{device="lab1",port="1",stage="raw"} 0' \
    'rdma_check_findings{check="cable-light",severity="warning",device="lab1"'; do
    contains 'the exporter' "0 *$line" "$status $out"
done
run unprivileged rdmastat-exporter --once --cables --link lab0
contains 'it says what it lacks' '0 *lab0/1: the module needs CAP_NET_ADMIN' "$status $err"

rdmastat-exporter --cables 2>log &
exporter=$!
serves() { [[ $(curl -fs --max-time 60 http://127.0.0.1:9879/metrics) == *"$1"* ]]; }
await serves 'serial="MT2501FT00001"'
lab module_reads 0
succeeds serves rdma_cables_age_seconds
equal 'scrapes read no module' 0 "$(lab module_reads)"
plant lab0 rx_bits_phy $((10 ** 12))
plant lab0 rx_pcs_symbol_err_phy 20
kill -HUP "$exporter"
succeeds await serves 'rdma_cable_bit_error_ratio{device="lab0",port="1",stage="effective"} 2e-11'
kill "$exporter"

plant lab0 down_state 3
plant lab0 down_substate 1
ip link set eth1 carrier off
contains 'ethtool on a link that is down' 'Bad signal integrity, Large number of physical errors' "$(ethtool eth1)"
succeeds unprivileged rdmastat cables lab0
contains 'why it is down' 'link  *down*the signal is bad: too many physical errors' "$out"
ip link set eth1 carrier on

plant lab0 module_delay_ms 300
finds '3 unreadable lab0 null' link lab0 interval 0 --timeout 1
plant lab0 module_delay_ms -300

# A bond has a cable for each slave.
plant lab0 listed -5
ip link add team0 type bond mode balance-xor miimon 100
for name in eth1 eth2; do ip link set "$name" down && ip link set "$name" master team0; done
ip link set team0 up
rdma link add lab2 type rxe netdev team0
prints_json 'map([.name, .cable.serial]) | sort' '[["eth1","MT2110FT01234"],["eth2","MT2501FT00001"]]' \
    rdmastat -j cables lab2 0.01

# The host's examples in the manual.
lab_reset
roce lab0
roce lab1
sff8636 && plug eth1
cmis && words 0x11 188 1000 && plug eth2
for n in 0 1; do
    plant lab$n listed 5
    plant lab$n rx_bits_phy $((10 ** 15))
    plant lab$n rx_corrected_bits_phy $((4000 * 100 ** n))
    for lane in 0 1 2 3; do plant lab$n "rx_err_lane_${lane}_phy" $((1000 * 100 ** n)); done
    rdma dev set lab$n name mlx5_$n
done
examples_hold rdmastat-cables.8 : 'rdmastat (cables|-o check)'
