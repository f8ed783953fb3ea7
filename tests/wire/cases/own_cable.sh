# shellcheck shell=bash
# runs: guest
# `cables` on InfiniBand asks this host's own adapter, through the kernel's umad device.
start_fabric < <(fat_tree 2 2 1 | topology)

# register ID BIT HEX: plants a field of one of the adapter's registers.
register() { wire plant "$3" at=$((12 + $2 / 8)) class=0x0a attr=0x51 mod="$1" node=h0; }
counts() { register 0x5008 128 "$(printf %016x "$1" "$2" "$3")"; }

wire plant 0002c9 at=37 class=1 attr=0x11 node=h0
wire plant 00100000 at=136 class=0x0a attr=0x17 node=h0
register 0x507f 384 0000080000000001
counts $((10 ** 15)) 0 $((10 ** 7))
register 0x5031 96 30
register 0x5031 288 0007
register 0x5031 544 4d5431

prints_json '.[0] | [.ifname, .raw_ber, .symbol_ber, .fec, .cable.kind, .cable.serial, .unread]' \
    '["wire0",1e-08,0,"RS(544,514)","copper","MT1",[]]' rdmastat -j cables
succeeds rdmastat snapshot start.json cables
succeeds rdmastat check cables since start.json
counts $((2 * 10 ** 15)) 500 $((2 * 10 ** 7))
run rdmastat -o check cables since start.json
contains 'errors since the snapshot' '1 WARNING: wire0/1: its symbol BER is 5.0e-13 *serial MT1' "$status $out"
equal 'only Gets' 'method=0x01' "$(wire counts | grep -o 'method=0x..' | sort -u)"
run rdmastat-exporter --once --cables
contains 'the exporter' 'rdma_cable_bit_errors_total{device="wire0",port="1",stage="symbol"} 500' "$out"

run unprivileged rdmastat cables
contains 'without privilege' '0 wire0/1*up*not read*root for /dev/infiniband/umad' "$status $out"

# The port's own agent gives port_xmit_wait in 64 bits, to those who may ask it.
wire plant 120000000040 at=2 class=4 attr=0x01 node=h0
wire plant ffffffff at=40 class=4 attr=0x12 node=h0
wire plant 0000010000000000 at=168 class=4 attr=0x1d node=h0
prints_json '.ports[0].counters.port_xmit_wait' $((1 << 40)) rdmastat snapshot -
prints_json '.ports[0].counters.port_xmit_wait' $(((1 << 32) - 1)) unprivileged rdmastat snapshot -
prints_json '.[0].conclusions' '["nothing-seen"]' rdmastat -j congestion 0.1
prints_json '.[0].conclusions' '["unknown"]' unprivileged rdmastat -j congestion 0.1
contains 'the exporter' $'\nrdma_port_xmit_wait_total{device="wire0",port="1"} 1099511627776' "$(rdmastat-exporter --once)"
