# shellcheck shell=bash
# shellcheck disable=SC2154 # run-cases sets $checkout.
# report on a model of synchronous jobs, with each of its faults on each kind of adapter.
succeeds env PYTHONDONTWRITEBYTECODE=1 "$checkout/tests/incidents/score.py" "$(command -v rdmastat)" incidents 1
