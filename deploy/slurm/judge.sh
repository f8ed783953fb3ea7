# shellcheck shell=bash
# shellcheck disable=SC2154 # start.sh sets the shared variables.
# Snapshots and verdicts, from rdmastat.

on_ports() {
    local words
    read -ra words <<<"${setting[ports]}"
    bounded rdmastat "$@" "${words[@]}"
}

save() { on_ports snapshot "$1"; }

is_of_this_boot() { grep -qF "$(</proc/sys/kernel/random/boot_id)" "$1"; }

seconds_since_boot() { cut -d . -f 1 /proc/uptime; }

# Links come up, and a subnet manager finds them, some time after slurmd has started.
is_booting() { (($(seconds_since_boot) < setting[boot_grace])); }

# age_of SNAPSHOT: in seconds, on a clock that nobody sets.
age_of() {
    local taken
    taken=$(grep -oE '"uptime_ns": *[0-9]+' "$1" | head -n 1 | tr -dc 0-9)
    echo $(($(seconds_since_boot) - ${taken:-0} / 1000000000))
}

# check_words SECONDS: over 10 s, one error is above 120/h. So a shorter time gets a whole unit's allowance.
check_words() {
    local units='s|sec'
    (($1 < 2)) || units=''
    (($1 > 60)) || units+='|min'
    (($1 > 3600)) || units+='|h|hour'
    sed -E "s#=([0-9]+)(\.[0-9]*)?/(${units#|})([:,[:space:]]|$)#=\1\4#gI" <<<"${setting[check]}"
}

# judge [SNAPSHOT]: sets $verdict to one line, on all since the snapshot or else on the present state.
judge() {
    local span=(interval 0.1) seconds=0 words names=(OK WARNING CRITICAL UNKNOWN) status
    if (($# > 0)); then span=(since "$1") seconds=$(age_of "$1"); fi
    read -ra words <<<"$(check_words "$seconds")"
    on_ports -o check "${span[@]}" "${words[@]}"
    status=$?
    verdict=$(head -n 1 "$work/out")
    # A status alone is no verdict: a shell or a loader can end with 2 as well.
    [[ $status -le 3 && $verdict == "${names[status]}: "* ]] || verdict="UNKNOWN: $failure"
}

# record_rises SNAPSHOT: a line for each port whose errors or congestion signals rose, within their limits or not.
record_rises() {
    local line
    on_ports diff "$1" || record "could not list all that rose: $failure"
    awk 'function flush() { if (rises) print "rose on " port ":" rises; rises = "" }
        /^[^ ]/ { flush(); port = $0 }
        /^ .*  (critical error|error|congestion)/ && $2 ~ /^[0-9]/ { rises = rises " " $1 "=" $2 }
        END { flush() }' "$work/out" | while read -r line; do record "$line"; done
}
