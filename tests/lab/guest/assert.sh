# shellcheck shell=bash
# Assertions for the files in cases/. Each records one verdict and lets the case go on.
# A process costs about 40 ms in the guest, so they use the shell's built-ins where they can.

# run COMMAND...: leaves the command's exact output in $out and $err, and its exit status in $status.
run() {
    status=0
    "$@" >"${TMPDIR:-/tmp}"/run.out 2>"${TMPDIR:-/tmp}"/run.err || status=$?
    out=$(<"${TMPDIR:-/tmp}"/run.out) err=$(<"${TMPDIR:-/tmp}"/run.err)
    IFS= read -r -d '' exact_out <"${TMPDIR:-/tmp}"/run.out || true
}

pass() { echo pass >>"$LAB_VERDICTS"; }

# fail LABEL EXPECTED ACTUAL
fail() {
    local label=${1@Q} expected=${2@Q} actual=${3@Q}
    echo fail >>"$LAB_VERDICTS"
    printf 'FAIL %s:%s: %.200s\n  expected %.400s\n  got      %.400s\n' \
        "${BASH_SOURCE[-2]##*/}" "${BASH_LINENO[-3]}" "$label" "$expected" "$actual"
}

# equal LABEL EXPECTED ACTUAL
equal() { if [[ $3 == "$2" ]]; then pass; else fail "$@"; fi; }

# contains LABEL GLOB ACTUAL: some part of ACTUAL matches, so 'a*b' asks for key words in that order.
contains() { if [[ $3 == *$2* ]]; then pass; else fail "$1" "*$2*" "$3"; fi; }

# lacks LABEL GLOB ACTUAL
lacks() { if [[ $3 != *$2* ]]; then pass; else fail "$1" "no *$2*" "$3"; fi; }

# succeeds COMMAND...: status 0 and nothing on standard error.
succeeds() {
    run "$@"
    equal "$*" 'status 0: ' "status $status: $err"
}

# prints TEXT COMMAND...: it succeeds, and TEXT is its output without the final newline.
prints() {
    run "${@:2}"
    equal "${*:2}" "status 0: $1" "status $status: $err$out"
}

# prints_json FILTER VALUE COMMAND...: it succeeds, and `jq -c FILTER` of its output is VALUE.
prints_json() {
    run "${@:3}"
    equal "${*:3} | jq $1" "status 0: $2" "status $status: $err$(jq -c "$1" <<<"$out" 2>&1)"
}

# fails GLOB COMMAND...: status 1, and a message on standard error that contains GLOB.
fails() {
    run "${@:2}"
    contains "${*:2}" "status 1: *$1" "status $status: $err"
}

# same_as_rdma WORD...: rdmastat and `rdma statistic` both succeed, and agree in every byte.
same_as_rdma() {
    local expected
    run rdma statistic "$@"
    expected="status 0 and 0: $err$exact_out"
    local rdma_status=$status
    run rdmastat "$@"
    equal "$*" "$expected" "status $rdma_status and $status: $err$exact_out"
}

# bound EXPECTED: the counter sets as the real rdma sees them, written [[CNTN,[LQPN,...]],...].
bound() { prints_json 'map([.cntn, .lqpn])' "$1" rdma -j statistic qp show; }

# links_in TEXT: the links that its records start with, on one line.
links_in() {
    local word link names=()
    while read -r word link _; do
        if [[ $word == link ]]; then names+=("$link"); fi
    done <<<"$1"
    echo "${names[*]}"
}
