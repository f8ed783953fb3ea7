# shellcheck shell=bash
# In exclusive mode the busy devices are in pods.
# The mode cannot change while another case's namespace is still being torn down.
await rdma system set netns exclusive 2>/dev/null
for name in ib0 ib1 ib2; do lab add "$name"; done
rdmastat snapshot start.json

uid=12345678-1234-1234-1234-123456789abc
cgroup=/sys/fs/cgroup/kubepods/pod$uid
mkdir -p "$cgroup"
ip netns add blue
unshare --net sleep infinity &
pod=$!
echo "$pod" >"$cgroup/cgroup.procs"
has_left() { [[ $(readlink "/proc/$pod/ns/net") != "$(readlink /proc/self/ns/net)" ]]; }
await has_left
inode=$(stat -L -c %i "/proc/$pod/ns/net")
ip netns attach nameless "$pod"
rdma dev set ib1 netns blue
rdma dev set ib2 netns nameless
ip netns delete nameless

succeeds rdmastat check since start.json
contains 'a move is no failure, and the gap is said' 'OK*ib1/1: the device has moved to netns blue*were not judged' "$out"
prints 'OK: no findings; 3 of 3 ports active' rdmastat --all-netns check since start.json

places="[[\"ib0\",null,null],[\"ib1\",\"blue\",null],[\"ib2\",\"$inode\",\"$uid\"]]"
for words in show 'qp mode' port 'congestion 0.1' 'run output - -- true'; do
    # shellcheck disable=SC2086 # The words are to be split.
    run rdmastat --all-netns -j $words
    equal "$words" "0 $places" "$status $err$(jq -c 'map([.ifname, .netns, .pod])' <<<"$out")"
done
prints_json '.links | map([.ifname, .netns, .pod])' "$places" rdmastat --all-netns -j status
for words in show 'watch 0.1 1' status port; do
    # shellcheck disable=SC2086
    succeeds rdmastat --all-netns $words
    contains "$words says where" "netns blue*netns $inode pod $uid" "$out"
done
succeeds rdmastat --all-netns mode supported
succeeds rdmastat --all-netns qp show
succeeds rdmastat --all-netns ps
succeeds rdmastat-exporter --once --all-netns
contains 'the exporter' "rdma_port_transmit_bytes_total{device=\"ib2\",port=\"1\",netns=\"$inode\",pod=\"$uid\"}" "$out"
fails '--all-netns needs root' unprivileged rdmastat --all-netns port

succeeds rdmastat --all-netns snapshot all.json
lab step 1
run rdmastat --all-netns check since all.json link ib1
contains 'a fault in a pod' '1 *ib1/1 (netns blue): symbol_error rose' "$status $out"

# A watcher must not keep a namespace alive, or the pod's device would never come back.
watching --all-netns watch 0.2 link ib2
kill "$pod"
await test -e /sys/class/infiniband/ib2
between_samples :
stop_watching
contains 'it follows the device home' 'ib2/1*' "$(tail -n 1 watched)"
