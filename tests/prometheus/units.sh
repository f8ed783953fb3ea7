# shellcheck shell=bash
# A lab case: the units and the udev rule of deploy/, under a real systemd in namespaces of its own.
# It comes last in its boot, since systemd leaves traces in /etc and /dev.
mkdir -p units /etc/udev/rules.d /etc/rdmastat /etc/default /sys/fs/cgroup/systemd
cp /src/deploy/*.service units
cp /src/deploy/90-rdmastat.rules /etc/udev/rules.d
cp /src/deploy/optional-counters /etc/rdmastat
echo 'ARGS=--processes --exclude old*' >/etc/default/rdmastat-exporter
# The host's own units and rules stay out of it.
for name in sysinit basic; do printf '[Unit]\nDefaultDependencies=no\n' >"units/$name.target"; done
cat >boot <<'END'
mount --bind /opt/bin /usr/local/bin
mount -t tmpfs none /usr/lib/udev/rules.d
mount -t tmpfs none /run
umount /sys/fs/cgroup && mount -t cgroup2 none /sys/fs/cgroup
/usr/lib/systemd/systemd-udevd --daemon 2>/dev/null
SYSTEMD_UNIT_PATH=$PWD/units SYSTEMD_GENERATOR_PATH=/nowhere container=lab \
    exec /usr/lib/systemd/systemd --unit=basic.target --default-standard-output=inherit --log-target=console
END
(echo "$BASHPID" >/sys/fs/cgroup/systemd/cgroup.procs &&
    exec unshare --pid --cgroup --fork --kill-child --mount-proc sh -e boot) &
outer=$!
await pgrep -x -P "$outer" systemd >/dev/null
inside() { nsenter --target "$(pgrep -P "$outer")" --pid --mount "$@"; }
await inside systemctl -q is-active basic.target

has_counters() { [[ $(rdmastat mode link "$1") == *cc_rx_ce_pkts,cc_rx_cnp_pkts,cc_tx_cnp_pkts* ]]; }
lab add old0
roce lab0
await has_counters lab0/1
lab add dual0
await has_counters dual0/2
lab remove dual0
lab add dual0
await has_counters dual0/2

succeeds inside systemctl start rdmastat-exporter
inside hold lab0 rc:2 >/dev/null
await curl -fs -o metrics.txt http://127.0.0.1:9879/metrics
for series in 'port_scrape_success{device="lab0",port="1"} 1' 'port_xmit_data_total{device="dual0"' \
    cc_rx_ce_pkts_total port_pause_frames_total 'process_qps{*comm="hold"'; do
    contains 'the sandbox lets it read' "rdma_$series" "$(<metrics.txt)"
done
lacks 'ARGS is heeded' old0 "$(<metrics.txt)"
property() { inside systemctl show --value -p "$1" rdmastat-exporter; }
read -r uid program _ <<<"$(inside ps -o uid=,args= -p "$(property MainPID)")"
equal 'the main process' rdmastat-exporter "${program##*/}"
succeeds test "$uid" -gt 0
prints 0 property NRestarts
succeeds inside systemctl stop rdmastat-exporter
prints success property Result

# The guest has no folder of modules, so a stand-in takes the place of systemd's modprobe@.service.
printf '[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/bin/true\n' >units/modprobe@.service
install -D /src/deploy/fabric.conf units/rdmastat-exporter.service.d/fabric.conf
inside systemctl daemon-reload
succeeds inside systemctl start rdmastat-exporter
prints active inside systemctl is-active modprobe@ib_umad
contains 'with fabric.conf it waits for ib_umad' modprobe@ib_umad.service "$(property After)"
kill -KILL "$outer"
