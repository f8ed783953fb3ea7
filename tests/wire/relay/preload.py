"""The front for libumad2sim, to which it poses as ibsim."""

from __future__ import annotations

import itertools
import socket
import struct
from collections import deque
from contextlib import suppress

from .ibsim import CONNECT, CONTROL, DATA, DISCONNECT, REFUSED, SET_IS_SM, datagram_socket
from .loop import Process
from .mads import MAD_SIZE, Mad, Packet
from .tally import Journey
from .wire import Wire

TIMED_OUT = 110


class Preload:
    """All programs share the wire's one slot in ibsim, so a killed one leaks none."""

    def __init__(self, wire: Wire, name: str) -> None:
        self._wire, self._name = wire, name
        self._control_socket = datagram_socket(f"{name}:ctl")
        self._slots: dict[int, socket.socket] = {}
        self._numbers = itertools.count()
        self._outbox: deque[tuple[int, bytes]] = deque()
        wire.loop.readers[self._control_socket.fileno()] = self._control

    def _control(self) -> None:
        message, sender = self._control_socket.recvfrom(CONTROL.size)
        magic, client, operation, length, data = CONTROL.unpack(message)
        if operation == CONNECT:
            client = self._connect(struct.unpack_from("=I", data)[0])
            data = struct.pack("=I", client) + data[4:]
        elif operation == DISCONNECT:
            self._drop(client)
        elif operation == SET_IS_SM:
            operation = REFUSED
        else:
            operation, data = self._wire.simulator.control(operation, data[:length])
        with suppress(ConnectionError):  # The program may have been killed.
            self._control_socket.sendto(CONTROL.pack(magic, client, operation, length, data), sender)

    def _connect(self, pid: int) -> int:
        client = next(self._numbers)
        with suppress(ConnectionError):
            self._slots[client] = datagram_socket(f"{self._name}:out{client}", f"{self._name}:in{pid}")
            self._wire.loop.readers[self._slots[client].fileno()] = lambda: self._read(client)
        return client

    def _drop(self, client: int) -> None:
        if slot := self._slots.pop(client, None):
            del self._wire.loop.readers[slot.fileno()]
            slot.close()

    def _read(self, client: int) -> None:
        with suppress(BlockingIOError):
            while True:
                lid, _, qp, *_, mad = DATA.unpack(self._slots[client].recv(DATA.size, socket.MSG_DONTWAIT))
                self._wire.send(Packet(Mad(mad), lid, qp, sender=client))

    def deliver(self, packet: Packet, reply: Mad, length: int = MAD_SIZE, status: int = 0) -> None:
        lid, qp = self._wire.agents.local_lid, packet.remote_qp
        self._outbox.append((packet.sender, DATA.pack(lid, packet.lid, qp, qp, status, length, reply)))

    def mourn(self, journey: Journey) -> None:
        """In place of the kernel's time-out. Only on request: libumad2sim can hang if this comes as it closes."""
        if timeout := self._wire.rules.seconds("timeout", journey.packet.mad, journey.node):
            self._wire.loop.start(self._time_out(journey.packet, journey.sent + timeout))

    def _time_out(self, packet: Packet, when: float) -> Process:
        yield max(0, when - self._wire.loop.now)
        self.deliver(packet, packet.mad, status=TIMED_OUT)

    def flush(self) -> None:
        while self._outbox:
            client, message = self._outbox.popleft()
            try:
                self._slots[client].send(message)
            except (KeyError, OSError):
                self._drop(client)
