# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets $out.
# A rail's switch port, from Debian's lldpd at both ends of a veth pair. tests/lab/test brings it in.
export PATH=/opt/bin/lldpd.usr/sbin:$PATH LD_LIBRARY_PATH=/opt/bin/lldpd.usr/lib/x86_64-linux-gnu
ip netns add switch
trap 'ip netns delete switch' EXIT
ip link add eth1 type veth peer swp7 netns switch
ip link set eth1 up
ip -n switch link set swp7 up
rdma link add rxe0 type rxe netdev eth1
prints_json '.[0].setup.switch_ports' null rdmastat -j port

grep -q _lldpd /etc/passwd || echo '_lldpd:x:200:200::/run/lldpd:/bin/false' >>/etc/passwd
grep -q _lldpd /etc/group || echo '_lldpd:x:200:' >>/etc/group
mkdir -p /var && ln -sfn /run /var/run
lldpcli=$(command -v lldpcli)
printf 'configure system hostname leaf03\nconfigure lldp tx-interval 1\nconfigure lldp tx-hold 100\n' >switch.conf
lldpd -d -L "$lldpcli" -I eth1 2>/dev/null &
daemons=($!)
ip netns exec switch lldpd -d -L "$lldpcli" -u "$PWD/switch.socket" -O "$PWD/switch.conf" 2>/dev/null &
daemons+=($!)
has_neighbour() { lldpcli show neighbors 2>/dev/null | grep -q leaf03; }
await has_neighbour

far='[{"netdev":"eth1","switch":"leaf03","port":"swp7"}]'
prints_json '.ports[0].setup.switch_ports' "$far" rdmastat snapshot -
succeeds rdmastat status setup
contains 'status' 'switch port*rxe0/1 * leaf03 swp7' "$out"
prints_json '.[0].setup.switch_ports' null unprivileged rdmastat -j port
# As the shipped unit runs it, and with lldpd's group.
succeeds setpriv --bounding-set=-all --no-new-privs --groups _lldpd rdmastat record history interval 0.1 count 1
equal 'a recording' "$far" "$(zcat history/lab/*.gz | jq -c 'objects | .snapshot.ports[0].setup.switch_ports // empty' | head -n 1)"
kill "${daemons[@]}"
wait "${daemons[@]}" || true
