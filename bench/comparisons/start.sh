# shellcheck shell=bash
# What every command pays before it does anything. Instructions are counted, so a busy machine changes nothing.

# thousands_of_instructions COMMAND...: the loader spends about 500 on each variable, so it gets 50 of them.
thousands_of_instructions() {
    local variables=(VARIABLE_{1..50}'=a value of the usual length')
    env -i "${variables[@]}" "$(command -v valgrind)" --tool=callgrind --callgrind-out-file=counts \
        "$(type -P "$1")" "${@:2}" &>/dev/null
    awk '/^summary:/ { print $2 / 1000 }' counts
}

program=$(command -v rdmastat)
judge 'rdmastat -V' 'thousands of instructions' "$(thousands_of_instructions rdmastat -V)" 220
echo "true needs $(thousands_of_instructions true) thousand, and rdmastat has $(readelf -rW "$program" | grep -c _RELATIVE) pointers to relocate"

# The count may not come from giving these up.
readelf -d "$program" | grep -q 'Flags:.* PIE' || { echo 'it is no PIE' && exit 1; }
readelf -lW "$program" | grep -q GNU_RELRO || { echo 'it has no RELRO' && exit 1; }
