# shellcheck shell=bash
# Runs the code blocks of docs/recipes.md as they stand.
# One kernel is enough.
roce lab0
lab add ib0

# recipe HEADING [N]: the first or Nth block under that heading.
recipe() {
    awk -v heading="## $1" -v wanted="${2:-1}" '/^## / { inside = $0 == heading }
        /^```$/ { open = 0 } open && count == wanted; inside && /^```sh$/ { open = 1; count++ }' /src/docs/recipes.md |
        sed 's/mlx5_0/lab0/' >recipe.sh
    test -s recipe.sh && bash recipe.sh
}

prints 'OK: no findings; 2 of 2 ports active' recipe 'Check a node'
succeeds recipe 'Enable congestion counters'
contains 'they are on' 'Nothing seen*cc_rx_ce_pkts' "$out"

succeeds recipe 'Find the process behind retransmissions' 1
read -r pid _ <<<"$(hold lab0 rc:2 name:solver)"
(while sleep 0.3; do plant_set lab0 4 packet_seq_err 3; done) &
succeeds recipe 'Find the process behind retransmissions' 2
contains 'the process is found' "$pid"$'\tsolver' "$out"

succeeds recipe 'JSON through jq'
contains 'each line gives something' 'lab0/1 100*"gbps":0*packet_seq_err' "$out"
