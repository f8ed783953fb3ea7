# shellcheck shell=bash
# Auto mode: whole devices, its criteria, and what it rules out.

modes() { prints_json 'map(.mode)' "$2" rdma -j statistic qp mode link "$1"; }
types() { prints_json 'map(.["qp-type"])' "$1" rdmastat -j qp show "${@:2}"; }

lab add dual0
roce lab0

prints '' rdmastat qp set link dual0 auto type on
modes dual0 '["qp auto type on","qp auto type on"]'
prints '' rdmastat qp set link dual0/2 auto pid on
modes dual0 '["qp auto type on","qp auto pid on"]'
prints '' rdmastat qp set link dual0 auto off
modes dual0 '["qp auto off","qp auto off"]'

fails 'too old*6.15' rdmastat qp set link lab0/1 auto type on optional-counters on
fails "'on'" rdmastat qp set link lab0/1 auto type
modes lab0 '["qp auto off"]'

read -r _ early <<<"$(hold lab0 rc:1)"
prints '' rdmastat qp set link lab0/1 auto type on optional-counters off
read -r _ a b c <<<"$(hold lab0 rc:2 ud:1)"
bound "[[4,[$a,$b]],[5,[$c]]]"
types '["RC"]' qp-type rc
types '["UD"]' qp-type Ud
types '["RC","UD"]' qp-type UD,rc
types '[]' qp-type smi

fails 'auto mode is on*auto off' rdmastat qp bind link lab0/1 lqpn "$early"
fails 'auto mode is on*auto off' rdmastat qp unbind link lab0/1 cntn 4
fails 'auto mode is on*auto off' rdmastat qp unbind link lab0/1 cntn 4 lqpn "$a"
fails 'bound*auto off' rdmastat qp set link lab0/1 auto pid on
bound "[[4,[$a,$b]],[5,[$c]]]"

lab add old0
fails 'old0*no QP counters' rdmastat qp set link old0 auto type on
