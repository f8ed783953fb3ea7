# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets $out and $err.
# Runs the examples of a manual page, and holds their output to what the page shows.

# masked TEXT: leaves it in $masked with one space for each run of them, and unless EXACT is set with N for each number.
masked() {
    local numbers='s/<?\b(0x[0-9a-f]+|[0-9]+(\.[0-9]+)?[kMGT]?)\b/N/g;'
    [[ -z ${EXACT:-} ]] || numbers=''
    masked=$(sed -E "$numbers s/ +/ /g; s/ $//" <<<"$1")
}

# example_holds LINE SHOWN PREPARE
example_holds() {
    local example=${1:2} user=() pattern
    [[ $1 == '#'* ]] || user=(unprivileged)
    "$3"
    run "${user[@]}" bash -c "exec 2>&1; $example"
    masked "$2" && pattern=${masked//[\\\[*?(]/\\&}
    masked "$out"
    # shellcheck disable=SC2053 # It is a pattern.
    if [[ $masked == ${pattern//.../*} ]]; then pass; else fail "$1" "$2" "$out"; fi
}

# The lines of a page in man/, or those of the console blocks of a Markdown file. A block ends with .Ed in both.
# shellcheck disable=SC2016 # The backquotes are the page's.
lines_of_page() {
    case $1 in
    *.md) sed -n '/^```console$/,/^```$/{s/^```$/.Ed/;p}' "${checkout:-/src}/$1" ;;
    *) sed 's/^\\&//; s/\\e/\\/g' "${checkout:-/src}/man/$1" ;;
    esac
}

# examples_hold PAGE [PREPARE [REGEX]]: for each example of the page, or those that match, in order. PREPARE is called
# before each, to set the scene for the command line in $example, which it may change.
examples_hold() {
    local lines line current='' shown='' tried=0
    mapfile -t lines < <(lines_of_page "$1")
    chmod 777 .
    for line in "${lines[@]}"; do
        if [[ $line == [\$#]' '* || $line == .Ed ]]; then
            if [[ $current =~ ${3:-.} ]]; then
                example_holds "$current" "$shown" "${2:-:}"
                tried=$((tried + 1))
            fi
            current=${line#.Ed} shown=
        else
            shown+=$line$'\n'
        fi
    done
    lacks "$1 has such examples" '<0>' "<$tried>"
}
