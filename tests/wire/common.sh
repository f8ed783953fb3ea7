# shellcheck shell=bash
# shellcheck disable=SC2154 # The script that sources this sets $checkout.
# The simulator's functions, and those that are the same in the guest and on the host.
# shellcheck source=tests/fabric/simulator.sh
source "$checkout/tests/fabric/simulator.sh"

# copy_function OLD NEW: keeps one of the simulator's functions, whose name has another meaning here.
copy_function() {
    local text
    text=$(declare -f "$1") && eval "$2${text#"$1"}"
}
copy_function wire topology

# figure NAME TOTAL: that number in a line of `wire total` or `wire counts`, which leave out a fate that none had.
figure() { if [[ " $2" =~ \ $1=([0-9]+) ]]; then echo "${BASH_REMATCH[1]}"; else echo 0; fi; }
