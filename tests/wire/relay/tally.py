"""What became of each request, for `wire total`, `wire counts` and `wire log`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .mads import SMP, UNKNOWN, Node, Packet


@dataclass
class Journey:
    packet: Packet
    node: Node
    sent: float
    fate: str = "flying"

    def __str__(self) -> str:
        packet, mad = self.packet, self.packet.mad
        address = "path=" + ",".join(map(str, b"\0" + mad.path)) if mad.is_directed else f"lid={packet.lid}"
        return (f"ms={self.sent * 1000:.3f} node={self.node.name} {address} class={mad[1]:#04x} "
                f"attr={mad.attribute:#06x} method={mad.method:#04x} mod={mad.modifier:#x} "
                f"pkey={packet.pkey:#06x} sl={packet.sl} {self.fate}")


def by_fate(journeys: list[Journey]) -> str:
    fates = Counter(journey.fate for journey in journeys)
    return " ".join([f"mads={len(journeys)}", *(f"{fate}={count}" for fate, count in sorted(fates.items()))])


class Tally:
    def __init__(self) -> None:
        self.journeys: list[Journey] = []
        self._flying: Counter[str | Node] = Counter()
        self._peaks: Counter[str | Node] = Counter()

    def clear(self) -> None:
        self.journeys.clear()
        self._peaks.clear()

    @contextmanager
    def in_flight(self, journey: Journey) -> Iterator[None]:
        self.journeys.append(journey)
        gauges: list[str | Node] = ["all"]
        if journey.packet.mad.family == SMP:
            gauges.append("smp")
        if journey.node is not UNKNOWN:
            gauges.append(journey.node)
        for gauge in gauges:
            self._flying[gauge] += 1
            self._peaks[gauge] = max(self._peaks[gauge], self._flying[gauge])
        yield
        self._flying.subtract(gauges)

    def total(self) -> str:
        busiest = max((peak for gauge, peak in self._peaks.items() if isinstance(gauge, Node)), default=0)
        return f"{by_fate(self.journeys)} peak={self._peaks['all']} peak_smp={self._peaks['smp']} peak_node={busiest}"

    def counts(self) -> list[str]:
        kinds = defaultdict(list)
        for journey in self.journeys:
            mad = journey.packet.mad
            kinds[f"class={mad[1]:#04x} attr={mad.attribute:#06x} method={mad.method:#04x}"].append(journey)
        return [f"{kind} {by_fate(kinds[kind])}" for kind in sorted(kinds)]
