# shellcheck shell=bash
# shellcheck disable=SC2154 # simulator.sh sets $preload, and examples_hold $example.
# The examples of rdmastat-fabric(8) print what the page shows.
# shellcheck source=/dev/null
source "$checkout/tests/lab/guest/manual.sh"

start_fabric() { simulate < <(fat_tree 2 2 1 | wire) && start_manager; }
plant_errors() { console 'PerformanceSet "leaf1"[2] PortCounters.SymbolErrorCounter=120'; }
set_the_scene() {
    case $example in
    *'check since'*) plant_errors ;;
    *'topology plan.net') console 'Unlink "leaf0"[2]' ;;
    *'counters leaf1') start_fabric && fabric snapshot monday.json && plant_errors ;;
    *'trace '*) plant_errors ;;
    esac
    example="LD_PRELOAD=$preload $example"
}
start_fabric
examples_hold rdmastat-fabric.8 set_the_scene
