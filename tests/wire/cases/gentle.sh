# shellcheck shell=bash
# runs: preload
# Slow switches are neither overrun nor blamed, and real loss is.
start_fabric < <(fat_tree 3 6 2 | topology)
remote_sm h8
lid_of() { direct rdmastat -j fabric nodes | jq --arg name "$1" '.[] | select(.name | test("^\($name)\\b")).lid'; }

for switch in 'leaf*' 'spine*'; do wire service 5 node="$switch" && wire transit 5 node="$switch"; done
wire depth 2
run fabric -j check interval 0
equal 'a shallow queue' '0 []' "$status $(jq -c .findings <<<"$out")"
equal 'it did overflow' 1 $(($(figure overflowed "$(wire total)") > 0))

wire clear
wire lose 40 path=0,1,7
run fabric -j check interval 0 --mad-timeout 0.2 --retries 12
equal 'a link that loses SMPs' '1 retries leaf0/7' "$status $(jq -r '.findings[] | "\(.check) \(.name)/\(.port)"' <<<"$out")"

wire clear
wire lose 100 node=leaf1 class=1
run fabric check interval 0 --mad-timeout 0.2 --retries 1
lacks 'the manager behind a mute leaf still answers at its LID' 'Start opensm' "$out"
contains 'the leaf is the finding' '2 *not known' "$status $out"

wire clear
wire lose 100 class=1
wire lose 0 mkey=0x1234
echo 0x1234 >key
prints_json length 23 fabric -j nodes --m-key-file key

wire clear
cost() { on "$@" >/dev/null && figure mads "$(wire total)"; }
leaf=$(lid_of leaf2) from=$(lid_of h7) to=$(lid_of h15)
equal 'one port by LID' 1 $(($(cost rdmastat fabric counters "$leaf" 3) <= 10))
equal 'routes' 1 $(($(cost rdmastat fabric routes "$leaf") <= 2 * $(cost ibroute "$leaf")))
equal 'trace' 1 $(($(cost rdmastat fabric trace "$from" "$to") <= 2 * $(cost ibtracert "$from" "$to")))
