# shellcheck shell=bash
# `record` on a sysfs tree, and `report` on made-up recordings. This one runs on the host.
# shellcheck disable=SC2154 # bench/run and measure.sh set them.
made_up_history day 1 8640
judge 'a day of 8 busy ports' 'MB' "$(jq -n "$(cat day/*/* | wc -c) / 1e6")" 10

"$checkout/tests/hosts/make_host.py" dgx-h100 host >/dev/null
rdmastat --sysfs host record own interval 0.01 link 'mlx5_[034569],mlx5_1?' &
recorder=$!
cpu_ms() { awk -v ticks="$(getconf CLK_TCK)" '{ print ($14 + $15 + $16 + $17) * 1000 / ticks }' "/proc/$recorder/stat"; }
samples() { cat own/*/*.gz | gzip -dc 2>/dev/null | wc -l; }
sleep 5
read -r memory descriptors < <(footprint "$recorder")
until (($(samples) >= ${HISTORY_SAMPLES:-100000})); do sleep 30; done
judge 'record, at one sample in 10 s' '% of a core' "$(jq -n "$(cpu_ms) / $(samples) / 100")" 0.2
judge_growth "record, $(samples) samples" "$recorder" "$memory" "$descriptors"
judge 'record' 'peak memory, MB' "$(awk '/^VmHWM/ { print $2 * 1024 / 1e6 }' "/proc/$recorder/status")" 8
kill "$recorder"

# The period starts near the end of a file, so two must be unpacked. Hard links make 500 hosts into more.
period=(from "$(date -d -33min +%FT%T)" to "$(date -d -3min +%FT%T)")
made_up_history cluster 500 370
add_hosts() { for ((host = $1; host < $2; host++)); do cp -al "cluster/gpu$((host % 500))" "cluster/gpu$host"; done; }
add_hosts 500 2000
compare 'report, 2,000 hosts, against zcat' 1 2 "rdmastat report cluster ${period[*]}" \
    "sh -c 'zcat cluster/*/*-00000[12].jsonl.gz'"
peak_memory 'report, 2,000 hosts' 200 rdmastat report cluster "${period[@]}"
add_hosts 2000 10000
peak_memory 'report, 10,000 hosts' 1000 rdmastat report cluster "${period[@]}"
judge 'report, 10,000 hosts' "$last_seconds s; a host's time against that of 2,000" \
    "$(jq -n "$last_seconds * 1000 / 5 / $last_ms")" 1.25
