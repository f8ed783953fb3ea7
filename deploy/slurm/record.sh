# shellcheck shell=bash
# shellcheck disable=SC2154 # start.sh sets the shared variables.
# Where records go: syslog, and a file of bounded size.

append_to_file() {
    local file=${setting[file]}
    (
        # Two writers that both rotate would lose the older file.
        exec 9>"$state/record.lock" && flock -w 1 9
        if [[ -f $file ]] && (($(stat -c %s "$file") >= 4 * 1024 * 1024)); then mv -fT "$file" "$file.1"; fi
    )
    # Unlike >>, dd can refuse a symbolic link, which another user may have put there.
    printf '%(%FT%T%z)T %s\n' -1 "$1" |
        dd of="$file" bs=64k iflag=fullblock oflag=append,nofollow,nonblock conv=notrunc status=none
}

# record TEXT
record() {
    local line="$subject ${1//[[:cntrl:]]/ }" priority=notice
    case $1 in
    OK:*) priority=info ;;
    WARNING:*) priority=warning ;;
    CRITICAL:* | UNKNOWN:* | 'could not'*) priority=err ;;
    esac
    [[ -z ${setting[file]} ]] || append_to_file "$line" || line+=" (cannot write ${setting[file]})"
    timeout -s KILL 1 logger -t rdmastat -p "daemon.$priority" -- "$line"
    return 0
}
