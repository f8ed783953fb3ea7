"""Management datagrams, and their addresses."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

SMP, SA, PERFORMANCE, DIRECTED = 0x01, 0x03, 0x04, 0x81
GET, SET, TRAP_REPRESS, RESPONSE = 0x01, 0x02, 0x07, 0x80
CLASS_PORT_INFO, DESCRIPTION, NODE_INFO, PORT_INFO, PKEYS, SM_INFO = 0x01, 0x10, 0x11, 0x15, 0x16, 0x20
BUSY, UNSUPPORTED = 0x01, 0x0C
PERMISSIVE, DEFAULT_PKEY, GSI_QKEY = 0xFFFF, 0xFFFF, 0x80010000
MAD_SIZE = 256


class Node(NamedTuple):
    guid: int
    name: str


UNKNOWN = Node(0, "?")


class Mad(bytearray):
    def number(self, offset: int, size: int) -> int:
        return int.from_bytes(self[offset:offset + size], "big")

    @property
    def is_directed(self) -> bool:
        return self[1] == DIRECTED

    @property
    def family(self) -> int:
        """The class, with both kinds of SMP as one."""
        return SMP if self.is_directed else self[1]

    @property
    def qp(self) -> int:
        return int(self.family != SMP)

    @property
    def method(self) -> int:
        return self[3]

    @property
    def status(self) -> int:
        return self.number(4, 2) & 0x7FFF

    @property
    def serial(self) -> int:
        """The part of the transaction id that ibsim leaves alone."""
        return self.number(10, 6)

    @property
    def attribute(self) -> int:
        return self.number(16, 2)

    @property
    def modifier(self) -> int:
        return self.number(20, 4)

    @property
    def path(self) -> bytes:
        return bytes(self[129:129 + self[7]]) if self.is_directed else b""

    @property
    def is_request(self) -> bool:
        return not self.method & RESPONSE and self.method != TRAP_REPRESS

    @property
    def is_for_manager(self) -> bool:
        return self.family == SA or (self.family, self.attribute) == (SMP, SM_INFO)

    @property
    def is_rmpp(self) -> bool:
        return self.family == SA and bool(self[26] & 1)

    @property
    def data_offset(self) -> int:
        if self.family in (SMP, PERFORMANCE):
            return 64
        return 56 if self.family == SA else 40 if 0x30 <= self.family <= 0x4F else 24

    def answered(self, status: int) -> Mad:
        reply = Mad(self)
        reply[3] = GET | RESPONSE
        reply[4:6] = (status | (0x8000 if self.is_directed else 0)).to_bytes(2, "big")
        return reply


def smp(attribute: int, lid: int = PERMISSIVE, path: bytes = b"") -> Mad:
    mad = Mad(MAD_SIZE)
    mad[0:4] = 1, DIRECTED if lid == PERMISSIVE else SMP, 1, GET
    mad[16:18] = attribute.to_bytes(2, "big")
    if lid == PERMISSIVE:
        mad[7], mad[32:36], mad[129:129 + len(path)] = len(path), b"\xff" * 4, path
    return mad


@dataclass
class Packet:
    """A request, and where it goes."""

    mad: Mad
    lid: int
    remote_qp: int
    pkey: int = DEFAULT_PKEY
    qkey: int = GSI_QKEY
    sl: int = 0
    sender: int = 0  # Which preloaded program.
