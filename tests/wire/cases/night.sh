# shellcheck shell=bash
# runs: preload
# The whole way: a fabric's recorder and nine hosts' recorders go through a night, a minute a step, and `report` names
# each fault. The hosts are sysfs trees, and their traffic is made up.
# shellcheck disable=SC2154 # run and the simulator set them.
# shellcheck source=tests/wire/mellanox.sh
source "$checkout/tests/wire/mellanox.sh"
export TZ=UTC STEPPED_CLOCK=$PWD/clock
gcc -Wall -Wextra -Werror -shared -fPIC -o clock.so "$checkout/tests/wire/stepped_clock.c"

# leaf0 has h0 to h2 on its ports 1 to 3, and the spines on 4 and 5. Long ticks on slow links fit ibsim's 32 bits.
start_fabric --unrouted < <(fat_tree 3 3 2 | sed 's/$/ 4xQDR/' | topology)
remote_sm h3
make_mellanox
wire plant ff at=2 class=4 attr=0x10
module 544 "$(ascii MT2203FT00004)" node=leaf1 regport=2
module 544 "$(ascii MT2203FT00004)" node=h4
module 544 "$(ascii MT2203FT00777)" node=leaf1 regport=5
module 544 "$(ascii MT2203FT00777)" node=spine1 regport=2

hosts=(h{0..8})
port_of() { echo "$1/class/infiniband/mlx5_0/ports/1"; }
put() { echo "$3" >"$(port_of "$1")/$2"; }
count() { put "$1" "$2" $(($(<"$(port_of "$1")/$2") + $3)); }

make_host() {
    local guid name
    guid=$(grep -A1 "^Ca.*\"$1 mlx5_0\"" wired.txt | grep -oP '^\[1\]\(\K[0-9a-f]+')
    mkdir -p "$(port_of "$1")"/{counters,hw_counters,gids}
    echo '1: CA' >"$1/class/infiniband/mlx5_0/node_type"
    put "$1" gids/0 "fe80:0000:0000:0000$(printf %016x "0x$guid" | sed 's/..../:&/g')"
    put "$1" link_layer InfiniBand && put "$1" rate '40 Gb/sec (4X QDR)'
    put "$1" state '4: ACTIVE' && put "$1" phys_state '5: LinkUp'
    for name in counters/{port_{xmit,rcv}_{data,packets},port_rcv_errors,symbol_error,link_downed,port_xmit_wait} \
        hw_counters/{packet_seq_err,req_transport_retries_exceeded}; do put "$1" "$name" 0; done
}

declare -A planted
# plant NODE PORT COUNTER RISE: in the simulator, at the next step.
plant() {
    local key="\"$1\"[$2] $3"
    planted[$key]=$((${planted[$key]:-0} + $4))
    orders+="PerformanceSet $key=${planted[$key]}"$'\n'
}

has_seen() { [[ -e clock.$1 && $(<"clock.$1") == "$now" ]]; }
await_recorders() { for name in admin "${hosts[@]}"; do await has_seen "$name"; done; }

# minutes COUNT GBPS [COMMAND]: each host sends so much, and COMMAND runs in each minute.
minutes() {
    local minute n words=$(($2 * 60 * 1000000000 / 32))
    for ((minute = 0; minute < $1; minute++)); do
        orders=
        for n in {0..8}; do
            for way in xmit rcv; do
                count "h$n" "counters/port_${way}_data" "$words"
                count "h$n" "counters/port_${way}_packets" $((words / 1024))
            done
            for way in Xmit Rcv; do plant "leaf$((n / 3))" $((n % 3 + 1)) "PortCountersExtended.Port${way}Data" "$words"; done
        done
        "${3:-:}"
        console "$orders"
        echo $((now += 60)) >clock.new && mv clock.new clock
        await_recorders
    done
}

# names FROM TO GLOB: the report of that time has one cause, in at most 10 lines.
names() {
    run rdmastat report night from "2026-01-15 $1" to "2026-01-15 $2"
    contains "the cause from $1" "[12] *: 1 cause; $3" "$status $err$out"
    succeeds test "$(wc -l <<<"$out")" -le 10
}

direct ibnetdiscover >wired.txt
now=$(date -d '2026-01-15 02:00' +%s) && echo "$now" >clock
for name in "${hosts[@]}"; do
    make_host "$name"
    STEPPED_HOST=$name LD_PRELOAD=$PWD/clock.so rdmastat --sysfs "$name" record night interval 60 &
    daemons+=($!)
done
STEPPED_HOST=admin preload="$PWD/clock.so $preload" background rdmastat fabric record night
await_recorders

minutes 10 28
bad_cable() {
    count h4 counters/port_rcv_errors 2400 && plant h4 1 PortCounters.PortRcvErrors 2400
    count h1 hw_counters/packet_seq_err 2000
}
minutes 5 14 bad_cable
minutes 10 28
bad_uplink() {
    plant leaf1 5 PortCounters.SymbolErrorCounter 900
    for n in 0 1 7; do count "h$n" hw_counters/packet_seq_err 2000; done
}
minutes 5 14 bad_uplink
minutes 10 28
slow_receiver() {
    local half_the_time=$((30 * 1000000000 / 256))
    plant leaf0 3 PortCounters.PortXmitWait "$half_the_time"
    for n in 0 1; do plant "h$n" 1 PortCounters.PortXmitWait "$half_the_time"; done
}
minutes 5 10 slow_receiver
minutes 10 28
console 'Unlink "leaf2"'
for n in 6 7 8; do put "h$n" state '1: DOWN' && put "h$n" phys_state '2: Polling' && count "h$n" counters/link_downed 1; done
for n in 0 3; do count "h$n" hw_counters/req_transport_retries_exceeded 1; done
minutes 5 0

run rdmastat report night from '2026-01-15 02:00' to '2026-01-15 02:10'
contains 'a healthy time is silent' '0 1 OK: no fault seen; 9 ports on 9 hosts' "$status $(wc -l <<<"$out") $err$out"
names 02:05 02:20 '*h4 mlx5_0 receives damaged packets*to leaf1/2; cable serial MT2203FT00004*ran at 50%'
names 02:20 02:35 '*leaf1/5 receives damaged packets*to spine1/2; cable serial MT2203FT00777*3 senders retransmitted'
names 02:35 02:50 '*h2 mlx5_0 is the root of congestion: a slow receiver*to leaf0/3; cable serial MT2203FT01207'
names 02:50 03:00 '*leaf2 is gone from the fabric*3 ports on h?6-8? went down*2 peer ports ran out of retries'
run rdmastat report night from '2026-01-15 02:00' to '2026-01-15 03:00'
contains 'the whole night' '2 CRITICAL: 4 causes;' "$status $err$out"
