"""A made-up cluster that runs synchronous jobs. The shapes follow from how collectives work; the sizes are guesses."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

NEVER = 10**9


@dataclass(frozen=True)
class Adapter:
    """What a driver calls the things that the model counts, as GROUP/COUNTER."""

    device: str
    link_layer: str
    counters: dict[str, str]
    wait_bits: int = 64


MLX5 = {
    "tx_words": "counters/port_xmit_data", "rx_words": "counters/port_rcv_data",
    "tx_packets": "counters/port_xmit_packets", "resent": "hw_counters/packet_seq_err",
    "timeouts": "hw_counters/local_ack_timeout_err", "missed": "hw_counters/out_of_sequence",
    "gave_up": "hw_counters/req_transport_retries_exceeded", "flushed": "hw_counters/req_cqe_error",
}
MLX5_IB = MLX5 | {
    "damaged": "counters/symbol_error", "flaps": "counters/link_downed", "wait": "counters/port_xmit_wait",
}
ADAPTERS = {
    "ib": Adapter("mlx5_{}", "InfiniBand", MLX5_IB),
    "ib32": Adapter("ibp{}s0", "InfiniBand", MLX5_IB, wait_bits=32),
    "mlx5": Adapter("rocep{}s0f0", "Ethernet", MLX5 | {
        "damaged": "netdev_counters/rx_crc_errors_phy", "flaps": "netdev_counters/link_down_events_phy",
        "paused_us": "netdev_counters/rx_prio3_pause_duration", "pausing_us": "netdev_counters/tx_prio3_pause_duration",
    }),
    "bnxt": Adapter("bnxt_re{}", "Ethernet", {
        "tx_bytes": "hw_counters/tx_bytes", "rx_bytes": "hw_counters/rx_bytes", "tx_packets": "hw_counters/tx_pkts",
        "resent": "hw_counters/seq_err_naks_rcvd", "timeouts": "hw_counters/to_retransmits",
        "missed": "hw_counters/oos_drop_count", "gave_up": "hw_counters/max_retry_exceeded",
        "damaged": "netdev_counters/rx_fcs_err_frames", "flaps": "netdev_counters/link_down_events",
        "paused_frames": "netdev_counters/rx_pfc_ena_frames_pri3",
        "pausing_frames": "netdev_counters/tx_pfc_ena_frames_pri3",
    }),
}


@dataclass
class Port:
    """One port in one tick of the model."""

    gbps: float = 0
    held: float = 0  # Shares of the time.
    pausing: float = 0
    is_up: bool = True
    pcie_width: int = 16
    has_qps: bool = False
    counts: Counter[str] = field(default_factory=Counter)


Hosts = list[list[Port]]


class Cluster:
    """Draws all that a site may choose. One job runs on all hosts but the last two."""

    TICK = 5
    SECONDS = 2100

    def __init__(self, dice: random.Random, adapter: Adapter) -> None:
        self.dice, self.adapter = dice, adapter
        self.rails = dice.choice((1, 2, 4, 4, 8))
        self.line_gbps = dice.choice((100, 200, 400))
        self.interval = dice.choice((5, 10, 15, 30))
        self.size = dice.randint(9, 14)
        self.name = dice.choice(("node{:02}", "gpu-{}.cluster.example", "r1n{:03}")).format
        self.label = dice.choice(("slurm:7781", "slurm:7781", "pod:{:08x}-aaaa-bbbb-cccc-000000000000", "")).format
        self.busy = range(self.size - 2)
        self.culprit, self.rail = dice.choice(self.busy), dice.randrange(self.rails)
        self.onset = self.TICK * dice.randint(150, 260)
        self.start, self.end = dice.choice((-500, 90, 200)), NEVER
        self.clock_errors = [dice.uniform(-3, 3) for _ in range(self.size)]
        self.outages: dict[int, range] = {}  # No samples, and then a new boot.
        self.effects: list[Callable[[int, Hosts], None]] = []

        self.load = dice.uniform(0.3, 0.9) * self.line_gbps
        spread = dice.choice((0, 0.05, 0.2))
        self.weights = [[dice.uniform(1 - spread, 1) for _ in range(self.rails)] for _ in self.busy]
        self.usual_loss = dice.choice((0, 1e-10, 1e-9, 3e-8))
        self.usual_pressure = dice.choice((0, 0.0005, 0.005, 0.02))
        self.stray_errors_an_hour = dice.choice((0, 0, 1))
        self.communicates = self.draw_steps()

    def draw_steps(self) -> list[bool]:
        """For each second. Steps vary in length, and a checkpoint comes after some hundred seconds."""
        step, part = self.dice.uniform(2, 25), self.dice.uniform(0.3, 0.8)
        between, saving = self.dice.choice((400, 700, NEVER)), self.dice.randint(20, 90)
        seconds: list[bool] = []
        saved = 0
        while len(seconds) < self.SECONDS + 1000:
            length = max(2, round(step * self.dice.uniform(0.85, 1.15)))
            sending = max(1, round(length * part))
            seconds += [False] * (length - sending) + [True] * sending
            if len(seconds) - saved > between:
                seconds += [False] * saving
                saved = len(seconds)
        return seconds

    def some(self, mean: float) -> int:
        return int(mean + self.dice.random())

    def peers_of(self, host: int) -> list[int]:
        return [(host + step) % len(self.busy) for step in (-2, -1, 1)]

    def slow_down(self, hosts: Hosts, pace: float, rails: list[int] | None = None) -> None:
        for host in self.busy:
            for rail in rails or range(self.rails):
                hosts[host][rail].gbps *= pace

    def packets_of(self, port: Port) -> float:
        return port.gbps * 1e9 / 8 * self.TICK / 3000

    def lose(self, hosts: Hosts, sender: int, receiver: int, rail: int, share: float) -> int:
        lost = self.some(share * self.packets_of(hosts[sender][rail]))
        hosts[sender][rail].counts.update(resent=lost, timeouts=self.some(lost / 40))
        hosts[receiver][rail].counts["missed"] += lost
        return lost

    def tick(self, second: int) -> Hosts:
        """What happens in the TICK seconds up to this one."""
        hosts = [[Port() for _ in range(self.rails)] for _ in range(self.size)]
        age = second - self.start
        part = sum(self.communicates[max(0, age - self.TICK):max(0, age)]) / self.TICK
        for host in self.busy if self.start <= second < self.end else ():
            for port, weight in zip(hosts[host], self.weights[host]):
                port.has_qps, port.gbps = True, self.load * part * weight
                port.held = self.usual_pressure * part * self.dice.uniform(0.3, 1.7)
                port.pausing = port.held * self.dice.random() / 2
        for effect in self.effects:
            effect(second, hosts)
        for host in self.busy:
            for rail, port in enumerate(hosts[host]):
                self.lose(hosts, host, self.peers_of(host)[0], rail, self.usual_loss)
                port.counts["damaged"] += self.some(self.stray_errors_an_hour * self.TICK / 3600)
                self.count_traffic(port)
        return hosts

    def count_traffic(self, port: Port) -> None:
        size, bits = int(port.gbps * 1e9 / 8 * self.TICK), self.line_gbps * 1e9 * self.TICK
        port.counts.update(
            tx_bytes=size, rx_bytes=size, tx_words=size // 4, rx_words=size // 4, tx_packets=int(self.packets_of(port)),
            wait=int(port.held * bits / 64), paused_us=int(port.held * self.TICK * 1e6),
            pausing_us=int(port.pausing * self.TICK * 1e6), paused_frames=int(port.held * bits / 512 / 30000),
            pausing_frames=int(port.pausing * bits / 512 / 30000),
        )
