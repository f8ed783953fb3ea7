# shellcheck shell=bash
# With 100 counter sets, one reading of the hw counters is 2,801 queries. No view that goes on may pay that unasked.
# One kernel is enough.
roce lab0
read -r pid _ <<<"$(hold lab0 rc:100)"
rdmastat qp bind pid "$pid" each >/dev/null
lab delay_us 1000
is_cheap() { equal "$1: $(lab queries) queries" 1 $(($(lab queries) < 1000)) && lab queries 0; }

lab queries 0
during_interval 'plant lab0 symbol_error 3' -j watch 0.1 1
equal 'errors keep their pace' '3 null true' "$(jq -r '"\(.delta.symbol_error) \(.delta.packet_seq_err) \(.hw_counters_every > 60)"' <<<"$out")"
contains 'and the rest is said' 'lab0/1: hw counters are read only every' "$err"
is_cheap watch

run rdmastat record history interval 0.1 count 2
contains 'record says it' '0 *hw counters are read only every' "$status $err"
is_cheap record
run rdmastat watch from history
contains 'and so does its replay' '0 *hw counters are read only every' "$status $err"

lab delay_us 0
kill "$pid"
