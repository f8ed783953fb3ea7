# shellcheck shell=bash
# Bash completion of words, live links and a link's optional counters.
# One kernel is enough.
# shellcheck source=/dev/null
source /src/bash-completion/rdmastat

# complete_line LINE: leaves in $offered what a tab at the end of `rdmastat LINE` offers.
complete_line() {
    local COMP_WORDS COMP_CWORD COMPREPLY=()
    read -ra COMP_WORDS <<<"rdmastat $1"
    if [[ -z $1 || $1 == *' ' ]]; then COMP_WORDS+=(''); fi
    # shellcheck disable=SC2034 # The completion function reads it.
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _rdmastat
    offered=${COMPREPLY[*]}
}
offers() { complete_line "$2" && equal "completing '$2'" "$1" "$offered"; }
offers_among() { complete_line "$2" && contains "completing '$2'" " $1 " " $offered "; }

contains 'it is registered' '-F _rdmastat rdmastat' "$(complete -p rdmastat)"
for word in show mode set unset qp mr help; do offers_among "$word" ''; done
for word in port watch top snapshot diff run explain check congestion ps fabric; do offers_among "$word" ''; done
offers 'cables check congestion counters' 'fabric c'
offers mode mo
offers supported 'mode su'
offers bind 'qp b'
offers unbind '-j statistic q unb'
offers --json --js
offers_among type,pid 'qp set link x auto '
offers '' 'show link la'

roce lab0
roce rxe0
lab add dual0
offers_among lab0/1 'show link '
offers rxe0/1 'watch rx'
offers_among dual0/2 'qp mode link du'
offers 'dual0/1 dual0/2' 'show link dual0/'

offers 'cc_rx_ce_pkts cc_rx_cnp_pkts' 'set link lab0/1 optional-counters cc_rx'
offers cc_rx_ce_pkts,cc_tx_cnp_pkts 'set link lab0/1 optional-counters cc_rx_ce_pkts,cc_t'
offers +cc_tx_cnp_pkts 'set link lab0/1 optional-counters +cc_t'
offers '' 'set link rxe0/1 optional-counters cc'

touch commands.txt
offers commands.txt '-b comm'
offers commands.txt 'check --threshold-file comm'
