# shellcheck shell=bash
# Asks the Prometheus at $prometheus, on the host or in the lab.

# patiently COMMAND...: until it succeeds. A loaded machine may need minutes.
patiently() {
    local deadline=$((SECONDS + 200))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "gave up waiting for: $*" && return 1; }
        sleep 0.5
    done
}

# shellcheck disable=SC2154 # The case sets it.
api() { curl -s --noproxy '*' "http://$prometheus/api/v1/$1" "${@:2}"; }
query() { api query --data-urlencode "query=$1"; }
has_data() { [[ $(query "$1") == *'"value":'* ]]; }

# Sysfs trees have no pause counters and no processes, so these queries are left to the lab.
# shellcheck disable=SC2034 # The cases use it.
needs_kernel='rdma_(port_pause|job|process)_'

# The queries of docs/alerts.md, one a line.
documented_queries() {
    awk '/^```$/ && inside { print ""; inside = 0 } inside { printf "%s ", $0 } /^```promql$/ { inside = 1 }' \
        "${checkout:-/src}/docs/alerts.md"
}
