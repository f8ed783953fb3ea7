"""What the nodes answer: ibsim's reply, with what is planted over it."""

from __future__ import annotations

import struct

from .ibsim import ATTRIBUTES, Simulator
from .mads import (DEFAULT_PKEY, DESCRIPTION, MAD_SIZE, NODE_INFO, PERMISSIVE, PKEYS, PORT_INFO, SMP, UNKNOWN,
                   UNSUPPORTED, Mad, Node, Packet, smp)
from .rules import Rules

ACTIVE = 4


class Agents:
    def __init__(self, simulator: Simulator, rules: Rules) -> None:
        self.state = bytes(MAD_SIZE)  # The local NodeInfo, description, PortInfo and P_Keys.
        self._simulator, self._rules = simulator, rules
        self._nodes: dict[tuple[int, bytes], Node] = {}
        self._names: dict[int, str] = {}

    @property
    def local_lid(self) -> int:
        return int.from_bytes(self.state[144:146], "big")

    def forget(self) -> None:
        self._nodes.clear()
        self._names.clear()

    def node_at(self, lid: int = PERMISSIVE, path: bytes = b"") -> Node:
        if (lid, path) not in self._nodes:
            if not (info := self._simulator.ask(smp(NODE_INFO, lid, path), lid)):
                return UNKNOWN
            if (guid := info.number(76, 8)) not in self._names:
                if not (text := self._simulator.ask(smp(DESCRIPTION, lid, path), lid)):
                    return Node(guid, UNKNOWN.name)
                self._names[guid] = text[64:128].split(b"\0")[0].split(b" ")[0].decode(errors="replace")
            self._nodes[lid, path] = Node(guid, self._names[guid])
        return self._nodes[lid, path]

    def answer(self, mad: Mad, lid: int, node: Node) -> Mad | None:
        plants = self._rules.plants(mad, node)
        if mad.attribute in ATTRIBUTES.get(mad.family, ()):
            reply = self._simulator.ask(mad, lid)
        else:
            reply = None if node is UNKNOWN else mad.answered(0 if plants else UNSUPPORTED)
        if reply:
            for plant in plants:
                start = mad.data_offset + plant.at
                reply[start:start + len(plant.planted)] = plant.planted
            del reply[MAD_SIZE:]
        return reply

    def answer_locally(self, mad: Mad) -> Mad:
        lid = PERMISSIVE if mad.is_directed else self.local_lid
        return self.answer(mad, lid, self.node_at()) or mad.answered(UNSUPPORTED)

    def read_state(self) -> None:
        replies = [self.answer_locally(smp(attribute)) for attribute in (NODE_INFO, DESCRIPTION, PORT_INFO, PKEYS)]
        if not any(reply.status for reply in replies):
            self.state = b"".join(reply[64:128] for reply in replies)

    def admit(self, packet: Packet, node: Node) -> bool:
        """SMPs pass any link that is up. The rest need an active port, and the keys of the far QP1."""
        if packet.remote_qp != packet.mad.qp:
            return False
        if packet.mad.family == SMP:
            return True
        if self.state[160] & 15 != ACTIVE or not packet.qkey & 0x80000000:  # With that bit, QP1's own key is sent.
            return False
        if packet.pkey == DEFAULT_PKEY:
            return True
        table = self.answer(smp(PKEYS, packet.lid), packet.lid, node) or bytes(MAD_SIZE)
        return any((key ^ packet.pkey) & 0x7FFF == 0 and key & 0x7FFF and (key | packet.pkey) & 0x8000
                   for key in struct.unpack_from(">32H", table, 64))
