# shellcheck shell=bash
# shellcheck disable=SC2154 # simulator.sh sets $preload, and examples_hold $example.
# The examples of rdmastat-fabric(8) and rdmastat-fabric-check(8) print what the pages show.
# shellcheck source=/dev/null
source "$checkout/tests/lab/guest/manual.sh"

start_fabric() { simulate < <(fat_tree 2 2 1 | wire) && start_manager; }
plant_errors() { console 'PerformanceSet "leaf1"[2] PortCounters.SymbolErrorCounter=120'; }
start_afresh() { start_fabric && fabric snapshot monday.json; }
write_plan() {
    printf '%s\n' 'Switch,Port,Peer,Peer port,Speed' leaf0,2,h0,1,HDR leaf0,1,h1,1,HDR leaf1,1,h2,1,400G \
        leaf1,4,h3,1, leaf0,3,spine0,1, leaf1,3,spine0,2, >plan.csv
}
write_plan_of_pod() {
    printf '%s\n' 'Switch,Port,Peer,Peer port,Rack,Cable id' leaf1,1,h2,1,R7,C-101 leaf1,4,h3,1,R7,C-102 \
        leaf1,3,spine0,2,R7,C-103 >pod.csv
}
# Eight hosts on two rails. The cables of h3 are swapped, and leaf3 lacks a spine.
start_rails() {
    local n first
    simulate < <({
        for n in {0..7}; do
            first=$((n < 4 ? 0 : 2))
            printf 'h%d leaf%d\nh%db leaf%d\n' "$n" $((first + (n == 3))) "$n" $((first + (n != 3)))
        done
        fat_tree 4 0 2 | grep -v 'leaf3 spine1'
    } | wire | sed 's/b mlx5_0"/ mlx5_1"/') && route_once
}
# keep_planting PID: errors for as long as it runs, so that some fall between its samples.
keep_planting() {
    local count=0
    while kill -0 "$1" 2>/dev/null; do
        echo "PerformanceSet \"leaf1\"[2] PortCounters.SymbolErrorCounter=$((++count))" >&9
        sleep 0.2
    done
}
export -f keep_planting

# h1 and h2 send to h3, which takes a tenth of what its link could bring. h0 must not wait: ibsim would hand the query
# for its tick to opensm, which then crashes.
plant_congestion() {
    local port
    start_afresh
    for port in '"h1"[1]' '"h2"[1]' '"leaf0"[3]' '"spine0"[2]' '"leaf1"[2]'; do
        console "PerformanceSet $port PortCounters.PortXmitWait=2800000000"
        console "PerformanceSet $port PortCountersExtended.PortXmitData=625000000"
    done
    sleep 0.9
}

set_the_scene() {
    case $example in
    *'skip ber') plant_errors ;;
    *'topology plan.net') console 'Unlink "leaf0"[2]' ;;
    'cat plan.csv') start_fabric && write_plan ;;
    'cat pod.csv') write_plan_of_pod ;;
    *'only rail,uplinks') start_rails ;;
    *'check since monday.json') start_afresh && console 'Unlink "leaf1"' ;;
    *'output ticket') start_afresh ;;
    *'counters leaf1') start_afresh && plant_errors ;;
    # Over a shorter time the queries themselves show as traffic.
    *'errors since'*) sleep 1 ;;
    *'watch '*) example+=' & keep_planting $!' ;;
    *error-details) console 'PerformanceSet "leaf0"[3] PortXmitDiscardDetails.PortSwHOQLifetimeLimitDiscards=412' ;;
    *'congestion '*) plant_congestion ;;
    *'trace '*) plant_errors ;;
    esac
    example="LD_PRELOAD=$preload $example"
}
start_fabric
examples_hold rdmastat-fabric-check.8 set_the_scene
examples_hold rdmastat-fabric.8 set_the_scene
