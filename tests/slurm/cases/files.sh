# shellcheck shell=bash
# shellcheck disable=SC2154 # cluster.sh sets the variables.
# The files that the hooks read and write.
mkdir prolog.d epilog.d
ln -s "$hooks/prolog" prolog.d/rdmastat
ln -s "$hooks/epilog" epilog.d/rdmastat
start_slurm "Prolog=$PWD/prolog.d/*" "Epilog=$PWD/epilog.d/*"

settings "$(grep -v '^boot_grace' "$hooks/slurm-hooks.conf" | sed 's/^#\([a-z]* =\)/\1/; s/ports 8/ports 2/')"
job true
recorded 'every line of the example is valid' 'job=1 user=root OK'
equal 'only root can reach the snapshots' '700 root' "$(stat -c '%a %U' "$state")"

touch -d '92 days ago' "$state/job-901.json"
touch -d '89 days ago' "$state/job-902.json"
mkdir "$state"/work.{old,new} && touch -d '2 hours ago' "$state/work.old"
job true
equal 'only what is stale is removed' 'job-902.json work.new' "$(cd "$state" && echo job-* work.*)"

job true
equal 'a small file is not rotated' "$records" "$(echo "$records"*)"
begin large
printf '%04194304d\n' 0 >>"$records"
touch large.end
await has_ended
equal 'a large file is rotated' '1 1' "$(grep -c ^000 "$records.1") $(grep -c 'root OK' "$records")"

settings 'file ='
job true
await grep -q 'job=5 user=root OK' syslog
equal 'no file' '' "$(<"$records")"

echo precious >target && ln -s target link
settings "file = $PWD/link"
job true
equal 'a symbolic link is not followed' precious "$(<target)"
await grep -q 'job=6 .*cannot write' syslog

# shellcheck disable=SC2016 # It must stay text.
add_adapter '$(id>ran)"2'
settings
# shellcheck disable=SC2016
job raise '$(id>ran)"2' link_downed 1
# shellcheck disable=SC2016
drained "a device's name stays text" 'CRITICAL: $(id>ran)"2/1: link_downed'
resume

mount -t tmpfs -o ro tmpfs "$state"
job true
in_service 'no room for snapshots'
recorded 'no room for snapshots' 'UNKNOWN: nothing is judged: cannot write in'
