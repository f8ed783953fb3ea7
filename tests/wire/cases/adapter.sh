# shellcheck shell=bash
# runs: guest
# What only the guest has: the kernel's view of the port, its retries and its P_Keys.
start_fabric --unrouted < <(fat_tree 2 2 1 | topology)
port=/sys/class/infiniband/wire0/ports/1
equal 'before a subnet manager' '2: INIT' "$(<$port/state)"
route_once
equal 'after it' '4: ACTIVE' "$(<$port/state)"

# ibnetdiscover leaves its retries to the kernel.
wire lose 100 node=h1 attr=0x10 times=1
contains 'a retry' 'h1 mlx5_0' "$(on ibnetdiscover -t 1000)"
equal 'a loss' 1 "$(figure lost "$(wire total)")"

wire plant 8001ffff class=1 attr=0x16 node=h0
equal 'the default P_Key has moved' 0xffff "$(<$port/pkeys/1)"
run on perfquery -t 100 2 1
contains 'the key at index 0 fits nobody' barred= "$(wire total)"
wire clear

console 'Unlink "h0"[1]'
equal 'without its cable' '1: DOWN' "$(<$port/state)"
adapter no-smi
run on smpquery -D nodeinfo 0
contains 'without QP0' 'client_register for mgmt 1 failed' "$err"
