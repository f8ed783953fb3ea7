# shellcheck shell=bash
# Binding QPs by hand, the filters of `qp show`, and every reason for a refusal.

sets() { prints_json 'map(.cntn)' "$1" rdmastat -j qp show "${@:2}"; }

roce lab0
roce rxe0
lab add dual0
read -r _ a b c d e <<<"$(hold lab0 rc:5)"
read -r pid f g <<<"$(hold lab0 rc:1 ud:1)"
read -r _ soft <<<"$(hold rxe0 rc:1)"

prints 'link lab0/1 cntn 4 ' rdmastat -d qp bind link lab0/1 lqpn "$a,$b"
prints_json 'map(.cntn)' '[5]' rdmastat -jd qp bind link lab0/1 lqpn "$c-$d"
prints '' rdmastat qp bind link lab0/1 pid "$pid"
bound "[[4,[$a,$b]],[5,[$c,$d]],[6,[$f,$g]]]"

sets '[4]' link lab0/1 lqpn "$a"
sets '[4]' link lab0/1 lqpn "$b"
sets '[4]' lqpn "$a"
sets '[4,5]' lqpn "$b-$c"
sets '[5]' cntn 5-6 lqpn "$a,$d"
sets '[4,6]' dev lab0 cntn 1-4,6
sets '[]' link lab0/1 qp-type smi
sets '[]' link rxe0

fails "QP $a*counter 4" rdmastat qp bind link lab0/1 lqpn "$a"
fails "QP $c*counter 5" rdmastat qp bind link lab0/1 lqpn "$e,$c"
fails 'no QP 9999' rdmastat qp bind link lab0/1 lqpn 9999
fails 'no QP 9999' rdmastat qp bind link lab0/1 lqpn "$e,9999"
fails 'no counter 99' rdmastat qp bind link lab0/1 lqpn "$e" cntn 99
fails 'process 1 has no QPs' rdmastat qp bind link lab0/1 pid 1
fails 'driver has no QP counters' rdmastat qp bind link rxe0/1 lqpn "$soft"
fails 'one port' rdmastat qp bind link dual0 lqpn "$e"
fails 'no counter 99' rdmastat qp unbind link lab0/1 cntn 99
fails "QP $a*counter 4" rdmastat qp unbind link lab0/1 cntn 5 lqpn "$a"
fails "QP $e*not bound" rdmastat qp unbind link lab0/1 cntn 5 lqpn "$e"
fails 'unbind' rdmastat qp set link lab0/1 auto type on
bound "[[4,[$a,$b]],[5,[$c,$d]],[6,[$f,$g]]]"

prints '' rdmastat qp bind link lab0/1 cntn 4 lqpn "$e"
prints '' rdmastat qp unbind link lab0/1 cntn 5
prints '' rdmastat qp unbind link lab0/1 lqpn "$a" cntn 4
bound "[[4,[$b,$e]],[6,[$f,$g]]]"
