# shellcheck shell=bash
# Saving as root and as nobody, on mounts and on streams. tests/unit/saving_test.cpp has the rest.
# One kernel is enough.
lab add ib0
chmod 755 .

{ echo before && rdmastat run output /dev/stdout -- echo result && echo after; } >job.out
contains "the job's output stays around the report" 'before?result?*ib0/1*after' "$(<job.out)"
echo old >log
rdmastat snapshot /dev/stderr 2>>log
rdmastat-exporter --once --output /dev/stdout >>log
contains 'a log is added to' 'old?{*ib0*# HELP' "$(<log)"
succeeds test -L /dev/stdout -a -L /dev/stderr
fails 'No space left' rdmastat snapshot /dev/full

echo old >metrics && chown 1:65534 metrics && chmod 640 metrics
succeeds rdmastat-exporter --once --output metrics
prints '1:65534 640' stat -c '%u:%g %a' metrics
contains 'it is new' '# HELP' "$(<metrics)"

# Nobody may write the file, but can neither make one in its folder nor give one to its owner.
mkdir -m 777 open
for file in shared open/shared; do
    echo old >"$file" && chmod 666 "$file"
    succeeds unprivileged rdmastat snapshot "$file"
    prints 0 stat -c %u "$file"
    contains "$file is new" '{*ib0' "$(<"$file")"
done
echo old >open/private
fails 'Permission denied' unprivileged rdmastat run output open/private -- echo ran
equal "the job is not started, and root's file stays" old "$out$(<open/private)"

: >outside
: >inside
mount --bind outside inside
succeeds rdmastat snapshot inside
umount inside
contains 'a bind mount is written through' '{*ib0' "$(<outside)"

mkdir small && mount -t tmpfs -o size=4k tmpfs small
echo old >small/report
fails 'ib0/1*small/report: No space left' rdmastat run output small/report -- true
equal 'a full disk leaves the old file, and no other' 'report old' "$(ls -A small) $(<small/report)"
umount small

# Memory ends in the middle of the document, which needs more to be freed.
{ printf '{"ports":[' && yes '[[0]],' | head -n 200000 && echo '0]}'; } >large.json
run prlimit --as=$((16 << 20)) rdmastat check since large.json
contains 'no abort' 'status 3: *out of memory' "status $status: $out$err"
