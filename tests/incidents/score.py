#!/usr/bin/env python3
"""score.py RDMASTAT FOLDER SEED...: plants each fault on each kind of adapter, and holds `report` to the truth.

The recordings stay in FOLDER, and are used again. It fails if one answer is wrong.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

from cluster import ADAPTERS, Cluster
from faults import FAULTS, Truth
from recorder import START, record

MOST_LINES = 10
MOST_SECONDS_OFF = 120


def mistake_in(command: list[str], cluster: Cluster, truth: Truth) -> str | None:
    report = json.loads(subprocess.run([*command, "-j"], capture_output=True, check=False).stdout)
    causes = [row for row in report["findings"] if row["severity"] != "note"]
    if not truth.is_fault or (truth.may_be_hidden and not any(row["host"] for row in causes)):
        is_slow = truth.is_slow or truth.may_be_hidden
        times = [event["first"] for row in report["findings"] for event in row["events"] if event["first"]]
        if any(row["host"] for row in causes) or (causes and not is_slow):
            return "a false alarm"
        is_timed = any(abs(time - START - cluster.onset) <= MOST_SECONDS_OFF for time in times)
        return "no word of when the job slowed" if is_slow and not is_timed else None
    host = None if truth.host is None else cluster.name(truth.host)
    device = None if truth.rail is None else cluster.adapter.device.format(truth.rail)
    if [(row["host"], row["ifname"]) for row in causes] != [(host, device)] or causes[0] != report["findings"][0]:
        return f"the one cause is {host} {device}"
    lines = subprocess.run(command, capture_output=True, check=False).stdout.count(b"\n")
    return f"{lines} lines" if lines > MOST_LINES else None


def main() -> int:
    program, root, *seeds = sys.argv[1:]
    tried = wrong = 0
    for seed, kind, fault in ((seed, kind, fault) for seed in seeds for kind in ADAPTERS for fault in FAULTS):
        folder = Path(root, f"{seed}-{kind}-{fault.__name__}")
        cluster = Cluster(random.Random(folder.name), ADAPTERS[kind])
        truth = fault(cluster)
        if not folder.exists():
            record(cluster, folder)
        command = [program, "report", str(folder), "from", str(START), "to", str(START + cluster.SECONDS - 60)]
        tried += 1
        if mistake := mistake_in(command, cluster, truth):
            wrong += 1
            print(f"{folder.name}: {mistake}; it began at second {cluster.onset}", flush=True)
            subprocess.run(command, check=False)
    print(f"{tried - wrong} of {tried} right")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
