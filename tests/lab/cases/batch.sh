# shellcheck shell=bash
# Batch files: their forms, their length, errors in them, and that lines do not affect each other.
# One kernel is enough.

roce lab0
lab add dual0
one='link dual0/1 mode qp auto off '
two='link dual0/2 mode qp auto off '
both=$one$'\n'$two

reads() {
    printf '%b' "$1" >commands
    prints "$both" rdmastat -b commands
}
reads 'qp mode link dual0/1\nqp mode link dual0/2\n'
reads 'statistic qp mode link dual0/1\nstat q m l dual0/2\n'
reads 'qp mode link dual0/1\r\n\r\nqp mode link dual0/2\r\n'
reads '# a comment\n\n  \nqp mode link dual0/1 # another\n\tqp\tmode \t link\tdual0/2\t\n'
reads 'qp mode link dual0/1\nqp mode link dual0/2'
prints "$both" rdmastat -b - <commands
prints "$both" rdmastat --batch commands
prints '' rdmastat -b /dev/null
fails 'missing*No such file' rdmastat -b missing

printf '%s\n' 'statistic show link dual0/2' 'statistic mode supported link lab0/1' >commands
prints "$(rdma -b commands)" rdmastat -b commands
prints "$(rdma -j -b commands)" rdmastat -j -b commands

printf '%s\n' 'qp mode link dual0/1' bogus 'qp mode link dual0/2' >commands
fails 'commands*2*bogus' rdmastat -b commands
equal 'an error ends the batch' "$one" "$out"
fails 'commands*2*bogus' rdmastat -f -b commands
equal 'unless it is forced' "$both" "$out"

printf 'qp mode link dual0/1\n%.0s' {1..1500} >commands
succeeds prlimit --nofile=64 rdmastat -b commands
equal 'all 1,500 lines run' 1500 "$(grep -cxF "$one" <<<"$out")"

read -r _ a b <<<"$(hold lab0 rc:2)"
prints_json 'map(.cntn)' $'[]\n[]\n[4]\n[5]\n[4,5]' rdmastat -j -b - <<END
qp bind link lab0/1 lqpn $a
qp bind link lab0/1 lqpn $b
qp show link lab0/1 cntn 4
qp show link lab0/1 lqpn $b
qp show
END
