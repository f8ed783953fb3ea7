# shellcheck shell=bash
# Listings: no devices, devices without counters, ports that fail, wide values and the order of records.

prints '' rdmastat
prints '[]' rdmastat -j

lab add first0
lab add old0
lab add dual0
lab add last0

succeeds rdmastat show
equal 'a device without hw counters hides no other' 'first0/1 dual0/1 dual0/2 last0/1' "$(links_in "$out")"
succeeds rdmastat mode supported
equal 'nor in the list of optional counters' 'first0/1 dual0/1 dual0/2 last0/1' "$(links_in "$out")"
succeeds rdmastat qp show
succeeds rdmastat show mr
fails 'old0*no hw counters' rdmastat show link old0
fails 'old0*no hw counters' rdmastat mode supported link old0/1
fails 'nosuch0' rdmastat show link nosuch0
fails 'dual0*3' rdmastat show link dual0/3

lab failing dual0
fails 'dual0/1*failed*dual0/2*failed' rdmastat show
equal 'a failing device hides no other' 'first0/1 last0/1' "$(links_in "$out")"
fails 'dual0/1' rdmastat -j show
equal 'and the JSON stays valid' '["first0","last0"]' "$(jq -c 'map(.ifname)' <<<"$out")"
fails 'dual0/2*failed' rdmastat -j show link dual0/2
equal 'also with nothing in it' '[]' "$out"
succeeds rdmastat show link last0
lab failing ''

# The counter starts at 100. jq would round this value, so the text is compared.
plant first0 rx_write_requests 18446744073709551515
succeeds rdmastat show link first0
contains 'all 64 bits in text' 'rx_write_requests 18446744073709551615 ' "$out"
succeeds rdmastat -j show link first0
contains 'all 64 bits in JSON' '"rx_write_requests":18446744073709551615,' "$out"

lab queries 0
succeeds rdmastat show link dual0/2
equal 'only the named port is read, once' 1 "$(lab queries)"

# Slow ports are read concurrently, and early ones that answer last still come first.
for n in {0..19}; do lab add "dual_$n"; done
succeeds rdmastat show
at_once=$out
lab delay_us 2000
slow dual0 100000
slow dual_3 50000
prints "$at_once" rdmastat show
prints "$at_once" rdmastat --jobs 1 show
prints "$at_once" rdmastat show --jobs 3
lab failing dual_7
fails 'dual_7/1*dual_7/2' rdmastat show
equal 'the others keep their order' "$(grep -v dual_7/ <<<"$at_once")" "$out"
fails '--jobs' rdmastat --jobs 0
