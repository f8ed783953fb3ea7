# shellcheck shell=bash
# watch, paths, errors only, and LIDs that change under a command.
simulate < <(fat_tree 3 4 2 | wire)
route_once

# between COMMAND WORD...: runs `fabric WORD...`, and the command once that sleeps after its first sweep.
between() {
    LD_PRELOAD=$preload rdmastat fabric "${@:2}" >between.out 2>between.err &
    watcher=$!
    await is_asleep
    kill -STOP "$watcher"
    eval "$1"
    kill -CONT "$watcher"
    wait "$watcher" || true
    out=$(<between.out)
}
break_things() {
    console 'PerformanceSet "h5"[1] PortCounters.SymbolErrorCounter=7'
    console 'PerformanceSet "leaf2"[2] PortCountersExtended.PortXmitData=9000000000'
    console 'Unlink "leaf0"[3]'
}
between break_things -j watch 4 1 busiest 1
equal watch 'leaf0/3 state DOWN, leaf1/2 errors ACTIVE, leaf2/2 full ACTIVE' \
    "$(jq -rs 'map("\(.name)/\(.port) \(.reasons[0]) \(.state)") | join(", ")' <<<"$out")"
succeeds fabric watch 0.1 1 --csv
contains 'as CSV' 'time,seconds,name,*,full,ACTIVE,' "$out"

prints_json 'map(.name)' '["h5 mlx5_0"]' fabric -j counters errors
prints 'cleared the error counters of 1 port' fabric reset h5 errors
prints_json '.[0] | [.counters.symbol_error, .tx_bytes > 1000]' '[0,true]' fabric -j counters h5
prints_json 'map(select(.name == "leaf0") | [.port, .phys_state])' '[[3,"Polling"],[7,"Polling"]]' fabric -j links down

prints_json '[(map(select(.peer | startswith("spine")).routes) | add), (map(select(.peer | startswith("h")).routes) | unique)]' \
    '[8,[4]]' fabric -j paths 'h[0-1],h9' interval 0.1
fails 'two hosts or more' fabric paths h1

lid_of() { fabric -j counters "$1" | jq '.[0].lid'; }
console 'PerformanceSet "h7"[1] PortCounters.SymbolErrorCounter=500'
guids=$(fabric -j nodes | jq -r 'map(select(.name | test("^h[67] ")).addresses[0].guid) | join(" ")')
swap_lids() {
    sed -i "s/${guids% *}/X/; s/${guids#* }/${guids% *}/; s/X/${guids#* }/" "$OSM_CACHE_DIR/guid2lid"
    route_once
}
former=$(lid_of h7)
between swap_lids check interval 4 only counter,change
equal 'the LIDs were swapped' "$former" "$(lid_of h6)"
contains 'that is said' 'h6 *its LID has changed' "$out"
lacks "and nobody is given another's errors" 'symbol_error rose' "$out"
contains 'which stay with their port' 'h7 mlx5_0/1 (to leaf1/4): symbol_error=500 so far' "$out"
