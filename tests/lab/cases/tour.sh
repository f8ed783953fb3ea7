# shellcheck shell=bash
# The tour that scripts/quickstart shows.
# One kernel is enough.
run env BASH_ENV=/boot/prelude.sh bash /src/scripts/tour.sh
equal "the tour's status, after: $err" 0 "$status"
contains 'it reaches its last command' '{"ifname":"lab0","cntn":' "$out"
