# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets $out, $err and $status.
# The files of `fabric check output` agree with OpenSM's own dumps, and ibdmchk judges them as we judge the fabric.

ulimit -c 0
lid_of() { fabric -j counters "$1" 1 | jq '.[0].lid'; }
save() {
    run fabric -j check only routing,credit-loop,partition interval 0.01 output out
    ours="$status $(jq -r '[.findings[].check] | unique | join(",")' <<<"$out")"
}
# It crashes after a clean verdict, so only its text counts.
ibdmchk_says() {
    (stdbuf -oL ibdmchk -s out/ibdiagnet2.lst -f out/ibdiagnet2.fdbs -m out/ibdiagnet2.mcfdbs "$@" || true) 2>&1
}

simulate < <(fat_tree 3 18 2 | wire)
start_manager -D 0x43 --dump_files_dir "$PWD"
# A group on ports 1, 3 and 17 of leaf0. The first byte of the block stands for ports 8 to 15.
on ibsim-set-table "$(lid_of leaf0)" 0x12 0 18 0xc0 0x21
on ibsim-set-table "$(lid_of leaf0)" 0x1b 1 2 0x00 0x0a
on ibsim-set-table "$(lid_of leaf0)" 0x1b 0x10000001 2 0x00 0x02
save
equal 'a healthy fabric' '0 ' "$ours$err"
contains 'the multicast group' '0xC021 : 0x001  0x003  0x011 ' "$(<out/ibdiagnet2.mcfdbs)"
await test -s opensm.fdbs
equal "OpenSM's routes" "$(sed 's/: No .*/: no/' opensm.fdbs | sort)" "$(sort out/ibdiagnet2.fdbs)"
equal "OpenSM's links" '' "$(grep -vixFf <(sed 's/-SM / /; s/VenID:\(......\) /VenID:00\1 /g; s/\(DevID:....\)0000/\1/g' opensm-subnet.lst) out/ibdiagnet2.lst)"
equal "OpenSM's list is read" 'No changes.' "$(fabric diff opensm-subnet.lst out 2>/dev/null)"
equal 'each link once' 60 "$(wc -l <out/ibdiagnet2.lst)"
contains 'the manager' "SM - master?    Port=1 lid=0x0001 guid=0x*priority:0" "$(<out/ibdiagnet2.sm)"
contains 'the ports' '"leaf0", *  1          : 1   : ACT  : LINK UP    : * : 4x      : 50  * : "h0 mlx5_0"*21  : DOWN : POLL ' \
    "$(<out/ibdiagnet2.net_dump)"
contains 'the partitions' 'h0 mlx5_0/1 *leaf0/1 *0x7fff *none' "$(<out/partitions.txt)"
console 'PerformanceSet "leaf1"[2] PortCounters.SymbolErrorCounter=120'
on ibsim-set-table "$(lid_of leaf0)" 0x12 0 18 0xbf 0xff
save
equal 'the counters' 120 "$(sed 's/ mlx5_0//' out/counters.txt |
    awk 'NR == 1 { for (n = 1; $n != "symbol_error"; n++); } $1 == "leaf1/2" { print $n }')"
theirs=$(ibdmchk_says)
contains 'ibdmchk finds every path' 'Scanned:2862 CA to CA paths*no credit loops found' "$theirs"
lacks 'and no fault' '-[EW]-' "$theirs"

simulate < <(fat_tree 3 2 2 | wire)
route_once
on ibsim-set-table "$(lid_of leaf1)" 0x19 0 "$(lid_of h5)" 255
save
equal 'a hole' '2 routing' "$ours"
contains 'ibdmchk finds the hole' "Unassigned LFT for lid:$(lid_of h5) *Found 2 missing paths" "$(ibdmchk_says)"

simulate < <({ for n in {0..4}; do echo "h$n ring$n"; done && for n in {0..4}; do echo "ring$n ring$(((n + 1) % 5))"; done; } | wire)
route_once
save
equal 'a ring' '1 credit-loop' "$ours"
contains 'with the level' 'all have SL 0' "$out"
fabric -j nodes hosts | jq -r '. as $all | .[].guid as $from | $all[] | "\($from) \(.lid // .lids[0]) 0"' >levels
contains 'ibdmchk finds the loop' 'credit loops in routing' "$(ibdmchk_says -c levels -d out/ibdiagnet2.slvl)"

# A packet takes two cables of the ring at most: the first on VL 0, and the second on VL 1.
for n in {0..4}; do
    lid=$(lid_of "ring$n")
    for ports in 0x102 0x103; do on ibsim-set-table "$lid" 0x17 "$ports" 0 0 0 0 0 0 0 0 0; done
    for ports in 0x203 0x302; do on ibsim-set-table "$lid" 0x17 "$ports" 0 17 17 17 17 17 17 17 17; done
done
save
equal 'lanes break the loop' '0 ' "$ours"
contains 'ibdmchk agrees' 'no credit loops found' "$(ibdmchk_says -c levels -d out/ibdiagnet2.slvl)"
