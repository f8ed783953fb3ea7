# shellcheck shell=bash
# shellcheck disable=SC2154 # run-cases sets $checkout, and run sets $out, $err and $status.
# The rules as they are shipped, on made-up series.
deploy=$checkout/deploy
"$checkout/tests/prometheus/scenarios.py" "$checkout" >scenarios.yml
run promtool test rules scenarios.yml
((status == 0)) || echo "$out$err"
equal 'the scenarios' 0 "$status"

while read -r alert; do
    contains 'the manual lists it' "| \`$alert\` |" "$(<"$checkout/docs/alerts.md")"
done < <(sed -n 's/.*- alert: //p' "$deploy/alerts.yml")
