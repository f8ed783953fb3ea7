# shellcheck shell=bash
# runs: preload
# Nodes that have died keep the exporter from no others.
start_fabric < <(fat_tree 6 24 2 | topology)
background rdmastat-exporter --fabric --listen 127.0.0.1:0 2>log
await grep -qs serving log
ports_read() { curl -s "$(grep -o 'http://.*' log)" | grep -c '^rdma_fabric_port_scrape_success.* 1$' || true; }
has_read_all() { [[ $(ports_read) == 312 ]]; }
await has_read_all
for leaf in 1 2 3; do console "Unlink \"leaf$leaf\""; done
# Three leaves with their hosts, and every port of the spines.
equal 'the first scrape afterwards' $((3 * 50 + 12)) "$(ports_read)"
