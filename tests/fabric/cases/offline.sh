# shellcheck shell=bash
# A command gives the same from a file as from the fabric that the file is of.
simulate < <(fat_tree 3 2 2 | wire)
start_manager
console 'PerformanceSet "leaf1"[2] PortCounters.SymbolErrorCounter=120'
succeeds fabric snapshot whole.json tables

while read -ra words; do
    equal "${words[*]}" "$(fabric "${words[@]}")" "$(rdmastat fabric "${words[@]}" from whole.json)"
done <<'END'
nodes
-j nodes switches
links all
-j links down
port leaf1 2
-j port h3
routes leaf0
trace h0 h3
topology graphviz
-j check only counter,routing,credit-loop,partition,subnet-manager threshold all interval 0
END

succeeds eval 'fabric check all interval 0 output reports >/dev/null 2>&1'
equal 'the snapshot of a check' "$(fabric trace h0 h3)" "$(rdmastat fabric trace h0 h3 from reports/snapshot.json)"
console 'PerformanceSet "leaf1"[2] PortCounters.SymbolErrorCounter=127'
contains 'since a db_csv' 'symbol_error rose by 7' "$(fabric check only counter since reports/ibdiagnet2.db_csv)"

on ibnetdiscover >dump.net
equal 'links of a dump' "$(fabric -j links | jq -c 'map(del(.state, .phys_state))')" \
    "$(rdmastat -j fabric links from dump.net | jq -c 'map(del(.state, .phys_state))')"
prints_json 'map(.state) | unique' '[null]' rdmastat -j fabric links from dump.net
run rdmastat fabric diff dump.net whole.json
equal 'two formats' '0 No changes.' "$status $out"
