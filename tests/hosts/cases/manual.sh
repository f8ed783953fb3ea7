# shellcheck shell=bash
# shellcheck disable=SC2154 # machine sets $kind, and examples_hold $example.
# The examples of rdmastat-check(8), rdmastat-watch(8) and the RoCE node of docs/troubleshooting.md print
# what the pages show.
# shellcheck source=/dev/null
source "$checkout/tests/lab/guest/manual.sh"

# Anyone may read a tree.
unprivileged() { "$@"; }

# while_rising FILES COMMAND...: the counters in FILES rise until it ends. They are written in place, and so are
# never empty.
while_rising() {
    local file step
    "${@:2}" &
    while kill -0 $! 2>/dev/null; do
        for file in $1; do
            case $file in
            *_data) step=200000000 ;;
            *_packets) step=200000 ;;
            *_cnp_*) step=10000 ;;
            *) step=1 ;;
            esac
            echo $(($(<"$file") + step)) | dd of="$file" conv=notrunc status=none
        done
        sleep 0.05
    done
}
export -f while_rising

set_the_scene() {
    local rising=''
    [[ $example == *since* || $example == *diff* ]] || machine dgx-h100
    case $example in
    *'status setup'*) routed_machine && address_at mlx5_bond_1 4 0105 ;;
    *status*) put mlx5_5 device/current_link_width 4 ;;
    *since*) put mlx5_4/1 counters/symbol_error 900 ;;
    *'-o check' | *diff*) take_down mlx5_4/1 ;;
    *congestion*) rising=$(echo "$(path_of mlx5_2/1)"/{hw_counters/rp_cnp_handled,counters/port_xmit_{data,packets}}) ;;
    *watch* | *run*) rising=$(echo "$(path_of mlx5_0/1)"/counters/{symbol_error,port_xmit_data}) ;;
    esac
    [[ $example == *explain* ]] || example="rdmastat --sysfs $kind ${example#rdmastat }"
    [[ -z $rising ]] || example="while_rising '$rising' $example"
}
examples_hold rdmastat-check.8 set_the_scene
examples_hold rdmastat-watch.8 set_the_scene

on_a_new_node() {
    routed_machine
    if [[ $example == *status* ]]; then
        address_at mlx5_bond_1 4 0105
        put "@$(cut -d' ' -f1 "$(path_of @bond2)/bonding/slaves")" mtu 1500
    fi
    example="rdmastat --sysfs $kind ${example#rdmastat }"
}
examples_hold docs/troubleshooting.md on_a_new_node 'rdmastat (status|check)'
