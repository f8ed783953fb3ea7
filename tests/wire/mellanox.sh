# shellcheck shell=bash
# Plants the answers of Mellanox's firmware. A field starts so many bits after the top bit of its register.

ascii() { printf %s "$1" | od -An -tx1 | tr -d ' \n'; }
wide() { printf %016x "$@"; }

# general_info BIT HEX [KEY...], and register ID BIT HEX [KEY...]
general_info() { wire plant "$2" at=$((8 + $1 / 8)) class=0x0a attr=0x17 "${@:3}"; }
register() { wire plant "$3" at=$((12 + $2 / 8)) class=0x0a attr=0x51 mod="$1" "${@:4}"; }
bit_counts() { register 0x5008 "$1" "$2" group=0x16 "${@:3}"; }
module() { register 0x5031 "$1" "$2" page=3 "${@:3}"; }

# Quantum switches and ConnectX-6 adapters, whose optical cables have run for a day at a raw BER of 1e-8.
make_mellanox() {
    wire plant 0002c9 at=37 class=1 attr=0x11
    general_info 0 00a0d2f0
    general_info 224 00360000
    general_info 384 "$(ascii MT_0000000063)"
    general_info 544 "$(printf %08x 27 2012 1010)"
    general_info 1024 00100000
    general_info 16 101b 'node=h*'
    general_info 384 "$(ascii MT_0000000223)" 'node=h*'
    general_info 544 "$(printf %08x 20 39 1002)" 'node=h*'
    register 0x507f 320 "$(wide 4 $((1 << 54 | 1 << 51 | 1 << 43 | 1 << 30 | 1)))"
    register 0x900a 48 01b8000001e800000348
    register 0x9021 0 "$(ascii MT2101X00001)"
    register 0x9001 32 001e
    register 0x9007 0 0000
    register 0x9003 48 1770
    bit_counts 64 "$(wide 86400000 17280000000000000 0 172800000 43200000{,,,})"
    bit_counts 848 08010000ff0f0000ff0f
    register 0x5008 64 "$(wide 9000000 12 0 9000000 14 3)" group=0x22
    register 0x5008 64 "$(wide 3176000000000 171000000 850000 4100 16)" group=0x23
    register 0x5031 288 000d page=0
    register 0x5031 112 0000 page=1
    register 0x5031 120 00 page=6
    register 0x5002 24 0400000000000100000002000000030000
    module 96 1014
    module 224 "$(ascii 'Mellanox        MFS1S00-H020V   ')"
    module 544 "$(ascii 'MT2203FT01207   ')"
    module 672 2d0080e803e803e803e803e8
    module 832 04b004b004b004b0
    module 960 0fa00fa00fa00fa0
    module 1088 5000f6008ca075300fa000640fa000c8
    module 1328 1f
}

# The cable at leaf1/2 has a dim lane, which leaves errors after FEC.
dim_a_lane() {
    local here=(node=leaf1 regport=2)
    bit_counts 192 "$(wide 5184 51969600000 43200000 43200000 51840000000 43200000)" "${here[@]}"
    bit_counts 848 060300000c0400000d03 "${here[@]}"
    bit_counts 1056 "$(wide 69120)" "${here[@]}"
    register 0x5008 64 "$(wide 3120000000000 49000000000 1300000000 52000000 910000 36000 2900 410)" group=0x23 "${here[@]}"
    register 0x5008 384 "$(wide 8120)" group=0x22 node=h3
    register 0x5031 88 01 page=6 "${here[@]}"
    register 0x5031 120 02 page=6 "${here[@]}"
    module 736 0032 "${here[@]}"
    module 544 "$(ascii MT2203FT01544)" "${here[@]}"
    module 544 "$(ascii MT2203FT01544)" node=h3
}
