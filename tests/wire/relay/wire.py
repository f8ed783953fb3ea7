"""A request's way to its node and back, under the rules."""

from __future__ import annotations

import math
import struct
from collections import defaultdict, deque
from collections.abc import Generator
from typing import Protocol

from .agents import Agents
from .ibsim import Arrival, Simulator
from .loop import Loop, Process
from .mads import BUSY, MAD_SIZE, SMP, UNKNOWN, UNSUPPORTED, Mad, Node, Packet
from .rules import Rules
from .tally import Journey, Tally

RMPP_DATA = 1
SILENT_FATES = ("barred", "lost", "overflowed", "unreachable")


class Front(Protocol):
    """The end at which the programs are."""

    def deliver(self, packet: Packet, reply: Mad, length: int = MAD_SIZE) -> None: ...

    def mourn(self, journey: Journey) -> None:
        """No answer will come."""

    def flush(self) -> None: ...


class Wire:
    front: Front

    def __init__(self, simulator: Simulator) -> None:
        self.simulator, self.loop, self.rules, self.tally = simulator, Loop(), Rules(), Tally()
        self.agents = Agents(simulator, self.rules)
        # For each agent, when each MAD that it holds will be done.
        self._queues: defaultdict[tuple[int, int], deque[float]] = defaultdict(deque)
        # What a subnet manager behind ibsim has yet to answer, with the time for the way back.
        self._forwarded: dict[int, tuple[Journey, float]] = {}

    def run(self) -> None:
        self.loop.readers[self.simulator.socket.fileno()] = self.simulator.read_unasked
        self.loop.start(self._watch_port())
        while True:
            self.loop.run_due()
            while self.simulator.unasked:
                self.loop.start(self._return_from_manager(self.simulator.unasked.popleft()))
            self.front.flush()
            self.loop.read_until_due()

    def clear(self) -> None:
        self.rules.clear()
        self._queues.clear()

    def send(self, packet: Packet) -> None:
        mad = packet.mad
        # A manager behind libumad2sim knows no RMPP acknowledgements.
        if mad.is_request and not (mad.is_rmpp and mad[25] != RMPP_DATA):
            self.loop.start(self._follow(packet))

    def _watch_port(self) -> Process:
        while True:
            self.agents.read_state()
            yield 0.2

    def _follow(self, packet: Packet) -> Process:
        journey = Journey(packet, self.agents.node_at(packet.lid, packet.mad.path), self.loop.now)
        with self.tally.in_flight(journey):
            journey.fate = yield from self._travel(journey)
        if journey.fate in SILENT_FATES:
            self.front.mourn(journey)

    def _travel(self, journey: Journey) -> Generator[float, None, str]:
        packet, mad, node, rules = journey.packet, journey.packet.mad, journey.node, self.rules
        if not self.agents.admit(packet, node):
            return "barred"
        one_way = rules.seconds("delay", mad, node) / 2
        yield one_way
        if rules.happens("lose", mad, node):
            return "lost"
        hops = range(1, len(mad.path)) if rules.has("transit") else ()
        for verb, stop in [*(("transit", self.agents.node_at(path=mad.path[:n])) for n in hops), ("service", node)]:
            if stop is UNKNOWN:
                break
            if (stay := self._queue_up(verb, mad, stop)) is None:
                return "overflowed"
            yield stay

        reply: Mad | None
        if status := BUSY if rules.happens("busy", mad, node) else int(rules.amount("status", mad, node)):
            reply = mad.answered(status)
        elif mad.is_for_manager:
            self._forwarded[self.simulator.send(mad, packet.lid)] = journey, one_way
            return "forwarded"
        else:
            reply = self.agents.answer(mad, packet.lid, node)
        if not reply:
            return "unreachable"
        yield one_way
        for _ in range(1 + rules.happens("twice", mad, node)):
            self.front.deliver(packet, reply)
        return {0: "answered", BUSY: "busy", UNSUPPORTED: "unsupported"}.get(reply.status, "refused")

    def _queue_up(self, verb: str, mad: Mad, node: Node) -> float | None:
        """How long the MAD stays with the node, or None if it finds no room. Only VL15 lacks flow control."""
        queue, now = self._queues[node.guid, mad.qp], self.loop.now
        while queue and queue[0] <= now:
            queue.popleft()
        if mad.family == SMP and len(queue) >= self.rules.amount("depth", mad, node, math.inf):
            return None
        queue.append((queue[-1] if queue else now) + self.rules.seconds(verb, mad, node))
        return queue[-1] - now

    def _return_from_manager(self, arrival: Arrival) -> Process:
        reply = arrival.mad
        if reply.serial not in self._forwarded:
            return
        journey, one_way = self._forwarded.pop(reply.serial)
        if arrival.is_lost:
            self.front.mourn(journey)
            return
        reply[8:16] = journey.packet.mad[8:16]
        if reply.is_rmpp:
            # libumad2sim has cut the table to one segment, and left its header for a kernel to fill in.
            reply[24:36] = struct.pack(">BBBBII", 1, RMPP_DATA, 7, 0, 1, min(arrival.length, MAD_SIZE) - 36)
        yield one_way
        self.front.deliver(journey.packet, reply, arrival.length)
