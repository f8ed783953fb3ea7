# shellcheck shell=bash
# The lab job behind scripts/quickstart.
set -euo pipefail

say() { printf '\n# %s\n' "$*"; }

# Prints a command line as a user would type it, and runs it.
demonstrate() {
    printf '$ %s\n' "$1"
    eval "$1"
}

roce rxe0
roce lab0
say "Linux $(uname -r). rxe0 is Soft-RoCE; lab0 adds a test driver with mlx5's counter names."

say 'Real traffic is counted: 100 round trips of 4 KiB between two queue pairs.'
demonstrate "rdmastat -p show link rxe0/1 | grep -E 'link |_pkts'"
demonstrate 'pingpong rxe0 100 | tail -n 2'
demonstrate "rdmastat -p show link rxe0/1 | grep -E 'link |_pkts'"

say 'Congestion counters are optional. Enable them, then drop one without retyping the rest.'
demonstrate 'rdmastat mode supported'
demonstrate 'rdmastat set link lab0/1 optional-counters all'
demonstrate 'rdmastat set link lab0/1 optional-counters -cc_tx_cnp_pkts'
demonstrate "rdmastat -p show link lab0/1 | grep -E 'link |cc_'"

read -r pid _ <<<"$(hold lab0 rc:3)"
say "Process $pid owns three queue pairs. Give them a counter set of their own."
demonstrate "rdmastat -d qp bind link lab0/1 pid $pid"

say 'How much traffic? Each step of the test driver sends 10^9 bytes and adds errors.'
demonstrate 'rdmastat port link lab0 | sed -n 1,12p'
(for step in 1 2 3; do sleep 0.8 && lab step "$step"; done) &
demonstrate 'rdmastat watch count 3 link lab0'
wait
demonstrate 'rdmastat explain SymbolErrorCounter'

say 'What moved since a snapshot, and while a command ran? rdmastat top shows it on a full screen.'
demonstrate 'rdmastat snapshot before.json; pingpong rxe0 50 >/dev/null; rdmastat diff before.json link rxe0'
demonstrate "rdmastat run link rxe0 -- bash -c 'source /boot/prelude.sh; pingpong rxe0 20 >/dev/null'"

say 'Is the node healthy, why is it slow, and who uses it? The test driver plants a link flap and pause frames.'
plant lab0 link_downed 1
demonstrate 'rdmastat check since before.json || echo "exit status $?"'
(sleep 1 && plant lab0 rx_prio3_pause 800 && plant lab0 rx_prio3_pause_duration 400000) &
demonstrate 'rdmastat congestion link lab0 interval 2'
demonstrate 'rdmastat ps'

say 'Every listing is also JSON.'
demonstrate "rdmastat -j qp show | jq -c '.[] | {ifname, cntn, lqpn, rx_write_requests}'"
