"""ibsim's protocol, and one client of it."""

from __future__ import annotations

import itertools
import os
import socket
import struct
import sys
from collections import deque
from typing import NamedTuple

from .mads import MAD_SIZE, PERFORMANCE, PERMISSIVE, SMP, Mad

CONTROL = struct.Struct("=IIII64s")  # magic, client, operation, length, data
DATA = struct.Struct(">H2xH2xIII4xQ256s")  # to LID, from LID, to QP, from QP, status, length, MAD
MAGIC, REFUSED, CONNECT, DISCONNECT, SET_IS_SM = 0xDEADBEEF, 0, 1, 2, 9

# ibsim reports every other attribute just as it reports a loss.
ATTRIBUTES = {SMP: {0x10, 0x11, 0x12, *range(0x14, 0x1A), 0x1B, 0xFF90}, PERFORMANCE: {0x01, 0x12, *range(0x15, 0x1E)}}


class Arrival(NamedTuple):
    mad: Mad
    is_lost: bool
    length: int


def datagram_socket(name: str, peer: str = "") -> socket.socket:
    """ibsim's names are abstract, and include their final NUL."""
    end = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    end.bind(f"\0{name}\0")
    if peer:
        end.connect(f"\0{peer}\0")
    return end


class Simulator:
    def __init__(self, name: str, host: str) -> None:
        pid = os.getpid()
        self.unasked: deque[Arrival] = deque()
        self.socket = datagram_socket(f"{name}:in{pid}")
        self._control_socket = datagram_socket(f"{name}:ctl{pid}", f"{name}:ctl")
        self._serials = itertools.count(1 << 40)
        self._client = 0
        operation, data = self.control(CONNECT, struct.pack("=III32s", pid, 0, 0, host.encode()))
        if operation == REFUSED:
            sys.exit(f"wire: ibsim has no node {host}, or no free slot")
        self._client = struct.unpack_from("=I", data)[0]
        self.socket.connect(f"\0{name}:out{self._client}\0")

    def control(self, operation: int, data: bytes) -> tuple[int, bytes]:
        self._control_socket.send(CONTROL.pack(MAGIC, self._client, operation, len(data), data))
        _, _, operation, _, data = CONTROL.unpack(self._control_socket.recv(CONTROL.size))
        return operation, data

    def send(self, request: Mad, lid: int) -> int:
        """ibsim overwrites the top of a request's id, so it gets one of ours, which this returns."""
        mad = Mad(request)
        mad[8:16] = next(self._serials).to_bytes(8, "big")
        if mad.is_directed:
            mad[6] = 0  # The kernel has stepped the hop pointer, and ibsim wants to take every step itself.
        self.socket.send(DATA.pack(lid, PERMISSIVE if mad.is_directed else 0, mad.qp, mad.qp, 0, MAD_SIZE, mad))
        return mad.serial

    def _receive(self) -> Arrival:
        *_, status, length, mad = DATA.unpack(self.socket.recv(DATA.size))
        return Arrival(Mad(mad), status != 0, length)

    def read_unasked(self) -> None:
        # Since the socket was found ready, ask() may have taken what was there.
        try:
            self.socket.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except BlockingIOError:
            return
        self.unasked.append(self._receive())

    def ask(self, request: Mad, lid: int) -> Mad | None:
        """One at a time, since ibsim and its client block each other when many are out."""
        serial = self.send(request, lid)
        while (arrival := self._receive()).mad.serial != serial:
            self.unasked.append(arrival)
        arrival.mad[8:16] = request[8:16]
        return None if arrival.is_lost else arrival.mad
