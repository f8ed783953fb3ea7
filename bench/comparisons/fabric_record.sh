# shellcheck shell=bash
# `fabric record` at 4,000 hosts. This one runs on the host.
# ibsim has no traffic and no cables, so the size and the reading are of made-up sweeps.
# shellcheck disable=SC2154 # measure.sh and simulator.sh set them.
peak_memory 'made-up sweeps with cables' 64 made_up_fabric made 4000 60
judge 'a day of 4,000 busy hosts' GB "$(jq -n "$(cat made/*/*.gz | wc -c) * 24 / 1e9")" 1

simulate < <(fat_tree 20 20 10 10 10 | wire)
route_once
peak_memory 'record on ibsim' 64 env LD_PRELOAD="$preload" rdmastat fabric record real interval 1 count 5

# The period lies in two files. A link goes within it, so the status is 1.
compare 'half an hour against one sweep' 10 2 \
    "sh -c 'rdmastat fabric counters errors from made from -45m to -15m 2>&1 | grep link_downed='" \
    "env LD_PRELOAD=$preload rdmastat fabric counters errors"
