"""Writes what the hosts' recorders would have seen of the cluster, as docs/formats.md describes it."""

from __future__ import annotations

import gzip
import json
import time
from collections import Counter
from pathlib import Path

from cluster import Cluster, Port

START = 1781920800


class Recorder:
    def __init__(self, cluster: Cluster, host: int, root: Path) -> None:
        self.cluster, self.host = cluster, host
        self.folder = root / cluster.name(host)
        self.folder.mkdir(parents=True)
        self.phase = cluster.dice.randrange(0, cluster.interval, cluster.TICK)
        # In the order in which a snapshot has them.
        self.counters = sorted((*place.split("/"), what) for what, place in cluster.adapter.counters.items())
        self.booted, self.opened, self.files = -500_000, 0, 0
        self.totals: list[Counter[str]] = [Counter() for _ in range(cluster.rails)]
        self.path = Path()
        self.members: list[bytes] = []
        self.labels: set[str] = set()
        self.states: object = None
        self.jobs: list[list[str]] = []
        self.values: list[list[int]] = []

    def value_of(self, total: Counter[str], group: str, what: str) -> int:
        if what == "wait":
            return min(total[what], (1 << self.cluster.adapter.wait_bits) - 1)
        return min(total[what], 0xFFFF) if (group, what) == ("counters", "damaged") else total[what]

    def take(self, second: int, ports: list[Port]) -> None:
        if second in self.cluster.outages.get(self.host, ()):
            self.close()
            self.booted, self.totals = second - 40, [Counter() for _ in ports]
            return
        for total, port in zip(self.totals, ports):
            total.update(port.counts)
        if second % self.cluster.interval != self.phase:
            return
        now = round(START + second + self.cluster.clock_errors[self.host], 3)
        if second - self.opened >= 1800:
            self.close()
        if not self.members:
            self.files, self.opened, self.states = self.files + 1, second, None
            self.path = self.folder / f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime(now))}-{self.files:06}"
        values = [[self.value_of(total, group, what) for group, _, what in self.counters] for total in self.totals]
        states = [(port.is_up, port.pcie_width) for port in ports]
        lines: list[object] = []
        if states != self.states:
            lines.append(self.whole(now, second - self.booted, ports, values))
            self.jobs = []
        else:
            lines.append([round(now * 1000), *map(self.moves, self.values, values)])
        label = self.cluster.label(self.host)
        jobs = [[label] if label and port.has_qps else [] for port in ports]
        if jobs != self.jobs:
            lines.append({"jobs": jobs})
            self.labels.update(*jobs)
        self.states, self.jobs, self.values = states, jobs, values
        text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
        self.members.append(gzip.compress(text.encode(), 1))

    def moves(self, before: list[int], now: list[int]) -> list[int]:
        moved = [(position, new - old) for position, (old, new) in enumerate(zip(before, now)) if new != old]
        return [1000 * self.cluster.interval, *(number for pair in moved for number in pair)]

    def whole(self, now: float, uptime: int, ports: list[Port], values: list[list[int]]) -> dict[str, object]:
        described = []
        for rail, port in enumerate(ports):
            groups: dict[str, dict[str, int]] = {"counters": {}, "hw_counters": {}, "netdev_counters": {}}
            for (group, name, _), value in zip(self.counters, values[rail]):
                groups.setdefault(group, {})[name] = value
            described.append({
                "ifname": self.cluster.adapter.device.format(rail), "port": 1, "uptime_ns": uptime * 10**9,
                "role": "physical", "pci_address": f"0000:{0x20 + rail:02x}:00.0", "board_id": "B1", "fw_ver": "1.2.3",
                "state": "ACTIVE" if port.is_up else "DOWN", "phys_state": "LinkUp" if port.is_up else "Polling",
                "link_layer": self.cluster.adapter.link_layer, "rate_gbps": self.cluster.line_gbps, "extended": True,
                "node_guid": f"0200:0000:{self.host:04x}:{rail:04x}",
                "pcie": [{"speed_gts": 32, "width": port.pcie_width, "best_speed_gts": 32, "best_width": 16,
                          "knows_slot": True}],
                **groups,
            })
        snapshot = {"format": "rdmastat-snapshot", "version": 1, "host": self.folder.name, "time": now,
                    "boot_id": f"{self.host}/{self.booted}", "ports": described}
        return {"format": "rdmastat-recording", "version": 1, "interval": self.cluster.interval, "uptime": uptime,
                "snapshot": snapshot}

    def close(self) -> None:
        if self.members:
            Path(f"{self.path}.jsonl.gz").write_bytes(b"".join(self.members))
            Path(f"{self.path}.jobs").write_text("\n".join(sorted(self.labels)) + "\n")
        self.members, self.labels = [], set()


def record(cluster: Cluster, root: Path) -> None:
    recorders = [Recorder(cluster, host, root) for host in range(cluster.size)]
    for second in range(0, cluster.SECONDS + 1, cluster.TICK):
        for recorder, ports in zip(recorders, cluster.tick(second)):
            recorder.take(second, ports)
    for recorder in recorders:
        recorder.close()
