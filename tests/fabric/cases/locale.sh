# shellcheck shell=bash
# Nothing depends on the locale but what a terminal gets.
simulate < <(fat_tree 2 2 1 | wire)
route_once
on ibnetdiscover | sed 's/"leaf0"/"Zürich東-leaf0"/' >dump.net

for locale in C C.UTF-8; do
    mkdir "$locale"
    for words in links '--csv links' '-j links' topology; do
        # shellcheck disable=SC2086 # The words are to be split.
        LC_ALL=$locale rdmastat fabric $words from dump.net >"$locale/$words"
    done
    run env LC_ALL=$locale rdmastat fabric report "$locale/page.html" from dump.net output "$locale/reports"
done
# These hold the time.
sed -Ei 's/[0-9]//g' C*/page.html C*/reports/*
succeeds diff -r C C.UTF-8
contains 'the name is kept' 'Zürich東-leaf0' "$(<'C/--csv links')"

on_terminal() { LC_ALL=$1 script -qec 'rdmastat fabric links from dump.net' /dev/null </dev/null; }
contains 'a terminal with UTF-8' 'Zürich東-leaf0' "$(on_terminal C.UTF-8)"
contains 'one without' 'Z\\xc3\\xbcrich\\xe6\\x9d\\xb1-leaf0' "$(on_terminal C)"
