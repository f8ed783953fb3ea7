# shellcheck shell=bash
# fabric record, and its recording as a source.
# shellcheck disable=SC2154 # simulator.sh sets them.
simulate < <(fat_tree 3 4 2 | wire)
route_once

LD_PRELOAD=$preload rdmastat fabric record history interval 0.1 2>record.err &
recorder=$!
daemons+=("$recorder")
has_link() { rdmastat -j fabric links leaf0 from history 2>/dev/null | jq -e "any(.port == 3) == $1" >/dev/null; }
await has_link true
fails 'another recorder is writing to' fabric record history
equal 'the links are as live' "$(fabric links)" "$(rdmastat fabric links from history 2>/dev/null)"
equal 'and the routes' "$(fabric routes leaf1)" "$(rdmastat fabric routes leaf1 from history 2>/dev/null)"

console 'PerformanceSet "h5"[1] PortCounters.SymbolErrorCounter=7'
console 'Unlink "leaf0"[3]'
await has_link false
kill -KILL "$recorder"
wait "$recorder" 2>/dev/null || true
run rdmastat fabric diff history from -1m
contains 'a killed recorder has left the changes' 'node*h2*is gone*counter*h5*symbol_error rose by 7' "$out$err"
