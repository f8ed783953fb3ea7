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

say 'Every listing is also JSON.'
demonstrate "rdmastat -j qp show | jq -c '.[] | {ifname, cntn, lqpn, rx_write_requests}'"
