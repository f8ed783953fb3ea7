# shellcheck shell=bash
# Counter sets with more QPs than fit in a small message, and than fit in any.

sizes='map([.ifname, (.lqpn | length)])'

roce lab0
roce lab1

read -r few _ <<<"$(hold lab0 rc:250)"
prints '' rdmastat qp bind link lab0/1 pid "$few"
prints_json "$sizes" '[["lab0",250]]' rdmastat -j qp show
prints '' rdmastat qp unbind link lab0/1 cntn 4
bound '[]'

read -r many numbers <<<"$(hold lab0 rc:2500)"
prints '' rdmastat qp bind link lab0/1 pid "$many"
prints_json '.[].lqpn' "[${numbers// /,}]" rdmastat -j qp show
prints '' rdmastat qp unbind link lab0/1 cntn 4
bound '[]'

read -r more _ <<<"$(hold lab0 rc:200)"
read -r _ other <<<"$(hold lab1 rc:1)"
prints '' rdmastat qp bind link lab0/1 pid "$many"
prints '' rdmastat qp bind link lab0/1 pid "$more" cntn 4
prints '' rdmastat qp bind link lab1/1 lqpn "$other"
fails 'lab0/1*too large' rdmastat -j qp show
equal 'the next port is still shown' '[["lab1",1]]' "$(jq -c "$sizes" <<<"$out")"
fails 'lab0/1*too large' rdmastat ps lab0
contains 'what cannot be read is unknown' ' [?]/2500 * [?]/200 ' "$out"
lacks 'and not unbound' 'not bound' "$out"
prints '' rdmastat qp unbind link lab0/1 cntn 4
bound "[[5,[$other]]]"
