#!/usr/bin/env python3
"""plant.py FOLDER ADAPTER FAULT: records one fault on a cluster with four rails, and prints its host and device.

An InfiniBand cluster also gets a dump of its fabric, with a leaf for each rail.
"""

import itertools
import random
import sys
from pathlib import Path

from cluster import ADAPTERS, Cluster
from faults import FAULTS
from recorder import record

RAILS = 4


def dump_of(cluster: Cluster) -> str:
    lines = [f'Switch {RAILS} "spine"', *(f'[{rail + 1}] "leaf{rail}"[{cluster.size + 1}]' for rail in range(RAILS))]
    for rail in range(RAILS):
        adapters = [f"{cluster.name(host).split('.')[0]} {cluster.adapter.device.format(rail)}"
                    for host in range(cluster.size)]
        lines += ["", f'Switch {cluster.size + 1} "leaf{rail}"',
                  *(f'[{host + 1}] "{adapter}"[1]' for host, adapter in enumerate(adapters)),
                  f'[{cluster.size + 1}] "spine"[{rail + 1}]']
        for host, adapter in enumerate(adapters):
            lines += ["", f'Ca 1 "{adapter}"', f'[1] "leaf{rail}"[{host + 1}]']
    return "\n".join(lines) + "\n"


def main() -> None:
    folder, kind, name = sys.argv[1:]
    clusters = (Cluster(random.Random(seed), ADAPTERS[kind]) for seed in itertools.count())
    cluster = next(one for one in clusters if one.rails == RAILS and one.label(0).startswith("slurm"))
    next(fault for fault in FAULTS if fault.__name__ == name)(cluster)
    record(cluster, Path(folder))
    if cluster.adapter.link_layer == "InfiniBand":
        Path(folder, "fabric.net").write_text(dump_of(cluster))
    print(cluster.name(cluster.culprit), cluster.adapter.device.format(cluster.rail))


if __name__ == "__main__":
    main()
