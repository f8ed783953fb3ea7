# shellcheck shell=bash
# runs: preload
# Under an M_Key this host's own adapter drops every query that lacks the key.
start_fabric < <(fat_tree 1 2 1 | topology)
wire lose 100 class=1

run fabric check --mad-timeout 0.05
contains 'a check ends, and names the key' '3 UNKNOWN*M_Key' "$status $out"
