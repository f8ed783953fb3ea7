# shellcheck shell=bash
# shellcheck disable=SC2154 # run-cases sets $checkout.
# Each example that reads examples/ prints what its page shows, to the digit.
# shellcheck source=/dev/null
source "$checkout/tests/lab/guest/manual.sh"

unprivileged() { "$@"; }
ln -s "$checkout/examples" examples
export TZ=UTC0
for page in README.md docs/troubleshooting.md rdmastat-fabric-files.8; do
    EXACT=1 examples_hold "$page" : 'examples/|known\.txt|rdmastat explain'
done
