# shellcheck shell=bash
# shellcheck disable=SC2154 # run-cases sets $checkout.
# Makes the case's namespaces a node: Slurm, rdmastat and the hooks in their usual places, a syslog, and two adapters.
program=$(command -v rdmastat)
PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
hostname testhost
ip link set lo up
# Slurm resolves with AI_ADDRCONFIG, for which 127.0.0.1 is no address.
ip address add 127.0.0.2/8 dev lo

mkdir -p root/usr/{sbin,local/bin,share/rdmastat} root/etc/{slurm,rdmastat} etc/{slurm,rdmastat} bin dev
cp -r "$checkout/deploy/slurm" root/usr/share/rdmastat/
ln -s slurmstepd-wlm root/usr/sbin/slurmstepd
echo '127.0.0.1 localhost testhost' >root/etc/hosts
mount -t overlay overlay -o "lowerdir=$PWD/root/usr:${SLURM_FOLDERS//://usr:}/usr:/usr" /usr
mount -t overlay overlay -o "lowerdir=$PWD/root/etc:/etc" /etc
mount --bind etc/slurm /etc/slurm
mount --bind etc/rdmastat /etc/rdmastat
mount --bind bin /usr/local/bin
ln -s "$program" bin/rdmastat
mount -t tmpfs -o mode=755 tmpfs /run
mount -t tmpfs -o mode=755 tmpfs /var/log

# A /dev of its own keeps the records out of the machine's syslog.
for name in null zero urandom; do touch "dev/$name" && mount --bind "/dev/$name" "dev/$name"; done
ln -s /proc/self/fd dev/fd
mount --rbind dev /dev
busybox syslogd -n -O "$PWD/syslog" &

# port DEVICE: the folder of its port.
port() { echo "$TMPDIR/sys/class/infiniband/$1/ports/1"; }

link_state() {
    case $2 in
    up) echo '4: ACTIVE' >"$(port "$1")/state" && echo '5: LinkUp' >"$(port "$1")/phys_state" ;;
    down) echo '1: DOWN' >"$(port "$1")/state" && echo '2: Polling' >"$(port "$1")/phys_state" ;;
    esac
}

# raise DEVICE COUNTER AMOUNT
raise() {
    local file=("$(port "$1")"/*counters/"$2")
    echo $(($(<"${file[0]}") + $3)) >"${file[0]}"
}

add_adapter() {
    local folder name
    folder=$(port "$1")
    mkdir -p "$folder"/{counters,hw_counters}
    echo "0002:c903:0000:000${1: -1}" >"$folder/../../node_guid"
    echo InfiniBand >"$folder/link_layer"
    echo '400 Gb/sec (4X NDR)' >"$folder/rate"
    link_state "$1" up
    for name in counters/{symbol_error,link_downed,port_rcv_errors,port_xmit_wait} \
        hw_counters/req_transport_retries_exceeded; do echo 0 >"$folder/$name"; done
    for name in port_{xmit,rcv}_{data,packets}; do echo 1000000 >"$folder/counters/$name"; done
}

# So that a job can cause a fault.
export -f port link_state raise
add_adapter mlx5_0
add_adapter mlx5_1

# settings [LINE]...
# shellcheck disable=SC2120 # The cases pass lines.
settings() { printf '%s\n' "ports = --sysfs $PWD/sys" 'boot_grace = 0' "$@" >/etc/rdmastat/slurm-hooks.conf; }
settings
