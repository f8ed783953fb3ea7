# shellcheck shell=bash
# The command line: mistakes, help, layouts and standing in for rdma.
# One kernel is enough.

roce lab0
lab add dual0
hold lab0 mr:2 >/dev/null

fails 'bogus*show*mode*qp' rdmastat bogus
fails 'bogus*show*bind' rdmastat qp bogus
fails 'dual0/1x' rdmastat show link dual0/1x
equal 'a refused command prints nothing' '' "$out"
fails 'extra' rdmastat show link dual0/1 extra
fails 'unknown option*-z' rdmastat -z
fails 'cntn' rdmastat qp show link lab0/1 cntn 5-x
fails 'qp-type' rdmastat qp show link lab0/1 qp-type bogus
fails 'needs' rdmastat qp bind link lab0/1

fails "did you mean 'watch'" rdmastat wacth

for words in help -h --help 'qp help' 'qp bind help' 'set link lab0/1 help' 'mode supported help'; do
    read -ra argv <<<"$words"
    succeeds rdmastat "${argv[@]}"
    contains "$words" 'link' "$out"
done
succeeds rdmastat -V
contains 'the version' 'rdmastat [0-9]*.[0-9]' "$out"

# What a kernel without RDMA answers.
without_rdma() { strace -qq -o /dev/null -e inject=socket:error=EPROTONOSUPPORT "$@"; }
succeeds without_rdma rdmastat help
contains 'help needs no RDMA' 'qp*bind' "$out"
fails 'no RDMA' without_rdma rdmastat show

regions=$(rdma statistic show mr)
contains 'the reference has both MRs' 'dev lab0 mrn 0 *dev lab0 mrn 1 ' "$regions"
prints "$regions" rdmastat mr show
prints "$regions" rdmastat mr show dev lab0
prints "${regions#*$'\n'}" rdmastat show mr mrn 1 dev lab0
prints '' rdmastat mr show dev dual0

# -o is the layout of -p with a backslash for each newline inside a record.
rdmastat qp bind link lab0/1 pid "$(hold lab0 rc:1 | cut -d' ' -f1)"
for view in 'show mr' show 'mode supported' 'qp show'; do
    read -ra argv <<<"$view"
    pretty=$(rdma -p statistic "${argv[@]}")
    prints "${pretty//$'\n    '/'\    '}" rdmastat -o "${argv[@]}"
done

ln -s "$(type -P rdmastat)" rdma
prints "$(rdma statistic show link lab0/1)" ./rdma statistic show link lab0/1
prints "$(rdma -j stat mode supported)" ./rdma -j stat mode supported
prints "$(rdma statistic)" ./rdma statistic
