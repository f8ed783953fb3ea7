# shellcheck shell=bash
# What the files in comparisons/ measure with.
# shellcheck disable=SC2034 # bench/run and the comparisons read them.
missed=0 last_ms='' last_seconds=''
echo "Linux $(uname -r), $(nproc) CPUs"

# judge LABEL DETAIL VALUE TARGET: prints one row. The target is an upper limit.
judge() {
    local verdict=met
    jq -en "$3 <= $4" >/dev/null || verdict=MISSED missed=1
    printf '%-34s %-30s %6.2f  target %-5s %s\n' "$1" "$2" "$3" "$4" "$verdict"
}

# judge_times LABEL OURS_MS THEIRS_MS TARGET
judge_times() { judge "$1" "$(printf '%.1f ms against %.1f ms' "$2" "$3")" "$(jq -n "$2 / $3")" "$4"; }

# compare LABEL TARGET ROUNDS OURS THEIRS: the ratio of the two commands' median times.
# They take turns, two runs at a time, so that noise from the host falls on both.
compare() {
    local round turns=() ours theirs
    for ((round = 0; round < $3; round++)); do turns+=("$4" "$5"); done
    hyperfine --shell=none --style none --warmup 1 --runs 2 --export-json times.json "${turns[@]}" 2>hyperfine.log ||
        { cat hyperfine.log && return 1; }
    read -r ours theirs < <(jq -r --arg ours "$4" --arg theirs "$5" '
        def median($command): [.results[] | select(.command == $command).times[]] | sort
            | (.[length / 2 - 1] + .[length / 2]) / 2 * 1000;
        [median($ours), median($theirs)] | @tsv' times.json)
    judge_times "$1" "$ours" "$theirs" "$2"
    last_ms=$ours
}

# peak_memory LABEL TARGET_MB COMMAND...: its largest resident size, in millions of bytes.
peak_memory() {
    local kibibytes
    /usr/bin/time -f '%M %e' -o usage "${@:3}" >/dev/null
    read -r kibibytes last_seconds <usage
    judge "$1" 'peak memory, MB' "$(jq -n "$kibibytes * 1024 / 1e6")" "$2"
}

# footprint PID: its resident memory in kB, and the fewest descriptors that it has in a few looks.
footprint() {
    local open fewest=1000000
    for _ in {1..20}; do
        open=("/proc/$1/fd"/*)
        fewest=$((${#open[@]} < fewest ? ${#open[@]} : fewest))
        sleep 0.003
    done
    echo "$(awk '/^VmRSS/ { print $2 }' "/proc/$1/status") $fewest"
}

# judge_growth LABEL PID MEMORY DESCRIPTORS: compares with an earlier footprint.
judge_growth() {
    local memory descriptors
    read -r memory descriptors < <(footprint "$2")
    judge "$1" "$memory kB after $3 kB" "$(jq -n "$memory / $3")" 1.05
    judge "$1" "$descriptors descriptors after $4" "$(jq -n "$descriptors / $4")" 1.0
}
