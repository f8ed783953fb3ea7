# shellcheck shell=bash
# ibsim and opensm for the cases and the benchmark. They talk over abstract Unix sockets, and work in the current folder.
PATH=$PATH:/usr/sbin
preload=$(echo /usr/lib/*/umad2sim/libumad2sim.so)
unset IBSIM_SERVER_NAME
export SIM_HOST=h0
simulations=0 console_lines=0 daemons=()

# fat_tree LEAVES HOSTS_PER_LEAF SPINES [PODS CORES_PER_SPINE]: lists its cables, as two node names a line.
fat_tree() {
    local pod leaf spine n
    for ((pod = 0; pod < ${4:-1}; pod++)); do
        for ((leaf = pod * $1; leaf < (pod + 1) * $1; leaf++)); do
            for ((n = leaf * $2; n < (leaf + 1) * $2; n++)); do echo "h$n leaf$leaf"; done
            for ((spine = pod * $3; spine < (pod + 1) * $3; spine++)); do echo "leaf$leaf spine$spine"; done
        done
        for ((n = 0; n < $3 * ${5:-0}; n++)); do echo "spine$((pod * $3 + n / $5)) core$n"; done
    done
}

# wire: turns lines of "NODE NODE [MODE]" into a topology. Ports count up from 1, and names that start with h are hosts.
wire() {
    awk '
        function plug(node) { if (!(node in used)) order[++nodes] = node; return ++used[node] }
        function link(node, port, peer, peer_port) {
            text[node] = text[node] sprintf("[%d] \"%s\"[%d] # lid 0 %s\n", port, peer, peer_port, NF > 2 ? $3 : "4xHDR")
        }
        { near = plug($1); far = plug($2); link($1, near, $2, far); link($2, far, $1, near) }
        END {
            for (n = 1; n <= nodes; n++) {
                node = order[n]
                if (node ~ /^h/) printf "caguid=0x2c9030%07x0\nCa %d \"%s\" # \"%s mlx5_0\"\n", n, used[node], node, node
                else printf "switchguid=0x2c9020%07x0\nSwitch %d \"%s\" # \"%s\" enhanced port 0\n", n, used[node] + 1, node, node
                print text[node]
            }
        }'
}

stop_simulator() {
    local n
    for ((n = ${#daemons[@]} - 1; n >= 0; n--)); do
        kill "${daemons[n]}" 2>/dev/null || true
        wait "${daemons[n]}" || true
    done
    daemons=()
}
trap stop_simulator EXIT

# simulate <TOPOLOGY: replaces the running fabric with one that no subnet manager has seen.
simulate() {
    stop_simulator
    export IBSIM_SOCKNAME=rdmastat$BASHPID-$((++simulations))
    export OSM_CACHE_DIR=$PWD/$IBSIM_SOCKNAME OSM_TMP_DIR=$PWD/$IBSIM_SOCKNAME
    mkdir "$IBSIM_SOCKNAME"
    cat >simulated.net
    rm -f console && mkfifo console && exec 9<>console
    ibsim -s -N 5000 -S 512 -P 25000 simulated.net <&9 >ibsim.log 2>&1 &
    daemons+=($!)
    await grep -q "@$IBSIM_SOCKNAME:out9" /proc/net/unix
}

# on COMMAND...: runs it attached to the fabric at $SIM_HOST. Without a simulator a client would wait for ever.
on() { timeout -k 1 300 env LD_PRELOAD="$preload" "$@"; }
fabric() { on rdmastat fabric "$@"; }

# console LINE: returns once ibsim has carried it out.
console() {
    printf '%s\n#line%d.\n' "$1" $((++console_lines)) >&9
    await grep -q "#line$console_lines\." ibsim.log
}

route_once() { on opensm --once -f "$OSM_TMP_DIR/once.log" "$@" >/dev/null; }

# start_manager [OPTION...]: keeps opensm running.
start_manager() {
    local log=$OSM_TMP_DIR/$SIM_HOST.log
    LD_PRELOAD=$preload opensm --sweep 0 -d2 -f "$log" "$@" >/dev/null &
    daemons+=($!)
    await grep -qs 'SUBNET UP' "$log"
}
