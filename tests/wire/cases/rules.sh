# shellcheck shell=bash
# runs: preload
# Each rule of the wire, as the distribution's tools see it.
start_fabric < <(fat_tree 3 4 2 | topology)
lid_of() { direct smpquery -D portinfo "$1" | sed -n 's/^Lid:\.*//p'; }
leaf=$(lid_of 0,1) host=$(lid_of 0,1,2)

# fate_of COMMAND...: what becomes of its last request. Leaves its results as `run` does.
fate_of() {
    wire timeout 50
    run on "$@"
    fate=$(wire log | sed -n '$s/.* //p')
    wire clear
}

succeeds on smpquery nodeinfo "$host"
contains log "node=h1 lid=$host class=0x01 attr=0x0011 method=0x01*answered" "$(wire log)"
prints 'class=0x01 attr=0x0011 method=0x01 mads=1 answered=1
mads=1 answered=1 peak=1 peak_smp=1 peak_node=1' wire counts
prints 'mads=0 peak=0 peak_smp=0 peak_node=0' wire total
fails 'no such key as nod' wire lose 1 nod=h1

while read -r expected rule; do
    read -ra words <<<"$rule"
    wire "${words[@]}"
    fate_of smpquery -D portinfo 0,1,2 1
    equal "$rule" "$expected" "$fate"
done <<'END'
lost lose 100 node=h1 class=1 attr=0x15 mod=1 method=1 path=0,1 mkey=0
answered lose 100 node=leaf*
answered lose 100 class=4
answered lose 100 path=0,1,3
answered lose 100 mkey=7
answered lose 100 times=0
busy busy 100
refused status 0x1c
overflowed depth 0
END

wire busy 100 for=1
run on smpquery nodedesc "$host"
sleep 0.01
fate_of smpquery nodedesc "$host"
equal 'a rule that has run out' answered "$fate"

wire delay 300
started=${EPOCHREALTIME/[.,]/}
succeeds on smpquery -t 30000 nodedesc "$host"
succeeds test $((${EPOCHREALTIME/[.,]/} - started)) -ge 300000
wire clear

# ibnetdiscover asks for all of the leaf's ports at once, and then for all of its neighbours.
for rule in 'service attr=0x15' 'transit attr=0x11'; do
    wire "${rule% *}" 500 node=leaf0 "${rule#* }" times=3
    wire depth 1 node=leaf0
    wire timeout 50
    run on ibnetdiscover -o 8
    contains "$rule in a shallow queue" overflowed= "$(wire total)"
    wire clear
done

wire twice 100 attr=0x01
contains 'an answer that comes twice' SymbolErrorCounter "$(on perfquery "$leaf" 3)"
wire clear

wire plant 1234 at=4 class=4 attr=0x12 port=3 node=leaf0
contains 'a plant over an answer' 'SymbolErrorCounter:*.4660' "$(on perfquery "$leaf" 3)"
fate_of vendstat -N "$leaf"
equal 'an attribute that ibsim lacks' unsupported "$fate"
wire plant 0101 class=0x0a attr=0x01
wire plant 00a0d2f0 at=8 class=0x0a attr=0x17
contains 'and a plant of it' 'hw_dev_id:*0xd2f0' "$(on vendstat -N "$leaf")"

remote_sm h5
contains 'a subnet manager' SMINFO_MASTER "$(on sminfo)"
console 'Unlink "leaf0"[2]'
fate_of smpquery -D nodedesc 0,1,2
equal 'a pulled cable' unreachable "$fate"
