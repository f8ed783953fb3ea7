# shellcheck shell=bash
# The rights in deploy/kubernetes, read from those files and given with namespaces as a container runtime gives them.
declare -A spec

# apply FILE...: the last value of each key, which is what a patch leaves.
apply() {
    local file key value
    spec=([hostNetwork]=false [hostPID]=false [readOnlyRootFilesystem]=false [allowPrivilegeEscalation]=true [sys]=true)
    for file; do
        while IFS=': ' read -r key value; do
            [[ $key != [a-z]* ]] || spec[$key]=${value//[][\",]/}
        done <"/src/deploy/kubernetes/$file.yml"
    done
    read -ra arguments <<<"${spec[args]//\$(POD_IP)/127.0.0.1}"
}

# pod COMMAND...
pod() {
    local namespaces=(--mount --ipc --cgroup) rights=() capabilities=${spec[drop]/ALL/-all} name mode=rw
    ${spec[hostNetwork]} || namespaces+=(--net)
    ${spec[hostPID]} || namespaces+=(--pid --kill-child)
    ${spec[allowPrivilegeEscalation]} || rights=(--no-new-privs)
    for name in ${spec[add]-}; do capabilities+=,+${name,,}; done
    if ${spec[readOnlyRootFilesystem]}; then mode=ro; fi
    {
        echo "$PWD/image $PWD/root none bind,$mode"
        for name in usr opt; do echo "/$name $PWD/root/$name none bind,ro"; done
        echo "proc $PWD/root/proc proc defaults"
        if ${spec[sys]}; then echo "sysfs $PWD/root/sys sysfs ro"; fi
    } >fstab
    # shellcheck disable=SC2016 # The inner shell expands them.
    unshare "${namespaces[@]}" sh -c 'mount --all --fstab fstab && exec chroot root "$@"' - \
        setpriv --reuid "${spec[runAsUser]}" --regid "${spec[runAsGroup]}" --clear-groups \
        --bounding-set "$capabilities" "${rights[@]}" "$@"
}

# scrape [KEY=VALUE]...: one scrape in a pod that differs so from the files.
scrape() {
    local change
    apply "${files[@]}"
    for change; do spec[${change%=*}]=${change#*=}; done
    run pod rdmastat-exporter "${arguments[@]}" --once
}

mkdir -p root image/{usr,opt,proc,sys,tmp}
ln -s usr/{bin,lib,lib64} image
chmod 1777 image/tmp

# The exporter and a workload, each where the kubelet's systemd driver puts it.
uid=12345678-1234-1234-1234-123456789abc
pods=/sys/fs/cgroup/kubepods.slice
theirs=$pods/kubepods-pod${uid//-/_}.slice/workload.scope
ours=$pods/kubepods-pod0.slice/exporter.scope
mkdir -p "$theirs" "$ours"
echo $$ >"$ours/cgroup.procs"

# This comes first, since the mode cannot change while a namespace is still being torn down.
await rdma system set netns exclusive 2>/dev/null
lab add lent0
unshare --net sleep infinity &
tenant=$!
echo "$tenant" >"$theirs/cgroup.procs"
has_left() { [[ ! /proc/$tenant/ns/net -ef /proc/self/ns/net ]]; }
await has_left
ip netns attach lent "$tenant"
rdma dev set lent0 netns lent
ip netns delete lent

files=(daemonset all-netns)
scrape
contains '--all-netns' "0 *rdma_port_transmit_bytes_total{device=\"lent0\",*pod=\"$uid\"}" "$status $out"
for change in runAsUser=65534 add=SYS_PTRACE add=SYS_ADMIN; do
    scrape "$change"
    contains "--all-netns with $change" '1 *--all-netns needs root' "$status $err"
done
scrape hostPID=false
contains '--all-netns without hostPID' $'\nrdma_ports 0\n' "$out"$'\n'
kill "$tenant"
await rdma system set netns shared 2>/dev/null

roce lab0
read -r holder _ <<<"$(hold lab0 rc:2)"
echo "$holder" >"$theirs/cgroup.procs"
port='{device="lab0",port="1"'

files=(daemonset processes)
scrape
contains '--processes' "0 *rdma_process_qps$port,pid=\"$holder\",comm=\"hold\",workload=\"pod:$uid\"} 2" "$status $out"
scrape hostPID=false
contains 'without hostPID it still scrapes' "rdma_port_scrape_success$port} 1" "$out"
lacks 'and sees no process' "rdma_process_qps{" "$out"

files=(daemonset)
scrape hostNetwork=false
contains 'without hostNetwork' "rdma_port_counters_hidden$port} 1" "$out"
lacks 'the errors are missing' "rdma_symbol_error_total$port" "$out"
lacks 'and so is pause' "rdma_port_pause_seconds_total$port" "$out"
scrape sys=false
contains 'without /sys' "rdma_port_counters_hidden$port} 1" "$out"
lacks 'the errors are missing again' "rdma_symbol_error_total$port" "$out"

apply daemonset
run pod grep -E '^(Uid|CapBnd|NoNewPrivs)' /proc/self/status
contains 'no privilege' $'65534*CapBnd:\t0000000000000000*NoNewPrivs:\t1' "$out"
fails 'Read-only file system' pod rdmastat-exporter --once --output /tmp/rdma.prom

series() { sed -n 's/^\(rdma_.*\) [^ ]*$/\1/p'; }
pod rdmastat-exporter "${arguments[@]}" 2>log &
await curl -fso /dev/null "http://127.0.0.1:${spec[containerPort]}${spec[path]}"
served=$(curl -fs "http://127.0.0.1:${spec[containerPort]}/metrics" | series)
contains 'errors and pause' "rdma_port_pause_seconds_total$port*rdma_symbol_error_total$port" "$(sort <<<"$served")"
equal 'the pod has what root has' "$(rdmastat-exporter --once | series)" "$served"
