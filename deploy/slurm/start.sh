# shellcheck shell=bash
# source start.sh SUBJECT: what each of Slurm's three programs does first. SUBJECT starts its records.
subject=$1
export PATH LC_ALL=C
umask 077
# Slurm waits until nothing holds its pipe, and a process that is stuck in a driver would.
exec </dev/null >/dev/null 2>&1

# Only root can make a name in /run, and a reboot empties it.
state=/run/rdmastat-slurm
mkdir -p "$state"

here=${BASH_SOURCE[0]%/*}
# shellcheck source=deploy/slurm/settings.sh
source "$here/settings.sh"
# shellcheck source=deploy/slurm/record.sh
source "$here/record.sh"
# shellcheck source=deploy/slurm/judge.sh
source "$here/judge.sh"
# shellcheck source=deploy/slurm/drain.sh
source "$here/drain.sh"
# shellcheck source=deploy/slurm/count.sh
source "$here/count.sh"

# bounded COMMAND...: leaves its output in $work/out, and in $failure what to say if it fails.
# The output goes to files, and KILL ends timeout itself, so a process that cannot die holds nobody up.
bounded() {
    timeout -s KILL "${setting[timeout]}" "$@" >"$work/out" 2>"$work/err"
    local status=$?
    case $status in
    124 | 137) failure="$1 gave no answer in ${setting[timeout]} s" ;;
    127) failure="$1 is missing from $PATH, or cannot be loaded" ;;
    *) failure="$1 ended with status $status: $(head -n 1 "$work/err")" ;;
    esac
    return "$status"
}

# Half of the settings could drain a healthy node, so a mistake stops everything.
read_settings /etc/rdmastat/slurm-hooks.conf || { record "UNKNOWN: nothing is judged: $failure" && return 1; }
PATH=${setting[path]:+${setting[path]}:}$PATH

# What is left where an epilog never ran, or one of these programs was killed.
find "$state" -mindepth 1 -maxdepth 1 \( -name 'job-*' -mtime +90 -o -name 'work.*' -mmin +60 \) \
    -exec rm -rf {} +

work=$(mktemp -d "$state/work.XXXXXX") || { record "UNKNOWN: nothing is judged: cannot write in $state" && return 1; }
exit_status=0
trap 'rm -rf "$work"; exit "$exit_status"' EXIT
