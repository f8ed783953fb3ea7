"""The front for the guest's driver, through the pair of FIFOs of a QEMU serial port."""

from __future__ import annotations

import os
import struct

from .mads import CLASS_PORT_INFO, MAD_SIZE, SA, SET, Mad, Packet
from .tally import Journey
from .wire import Wire

# As in driver/wirehca.h.
FRAME = struct.Struct(">BBHHBBI256s")  # kind, QP, LID, P_Key, remote QP, SL, key, MAD
PACKET, LOCAL, STATE, SYNC = range(4)


class Guest:
    def __init__(self, wire: Wire, path: str) -> None:
        self._wire = wire
        self._input = os.open(f"{path}.out", os.O_RDWR)
        self._output = open(os.open(f"{path}.in", os.O_RDWR), "wb")
        self._unread = self._shown_state = b""
        wire.loop.readers[self._input] = self._read

    def _read(self) -> None:
        data = self._unread + os.read(self._input, 1 << 18)
        whole = len(data) - len(data) % FRAME.size
        self._unread = data[whole:]
        for kind, _, lid, pkey, remote_qp, sl, key, mad in FRAME.iter_unpack(data[:whole]):
            packet = Packet(Mad(mad), lid, remote_qp, pkey, key, sl)
            if kind != PACKET:
                self._answer_locally(kind, packet, key)
            elif (packet.mad.family, packet.mad.attribute) == (SA, CLASS_PORT_INFO):
                # The kernel asks this at its own time after a port event. That would blur the counts, and
                # its wait for an answer holds up the work queue that `adapter sync` drains.
                self.deliver(packet, packet.mad.answered(0))
            else:
                self._wire.send(packet)

    def _answer_locally(self, kind: int, packet: Packet, serial: int) -> None:
        agents, reply = self._wire.agents, packet.mad
        if kind == LOCAL:
            reply = agents.answer_locally(packet.mad)
            self._wire.tally.journeys.append(Journey(packet, agents.node_at(), self._wire.loop.now, "local"))
        if kind == SYNC or packet.mad.method == SET:
            agents.read_state()
            self._show_state()
        self._output.write(FRAME.pack(LOCAL, 0, 0, 0, 0, 0, serial, reply))

    def _show_state(self) -> None:
        if self._shown_state != self._wire.agents.state:
            self._shown_state = self._wire.agents.state
            self._output.write(FRAME.pack(STATE, 0, 0, 0, 0, 0, 0, self._shown_state))

    def deliver(self, packet: Packet, reply: Mad, length: int = MAD_SIZE) -> None:
        if reply.is_directed:
            reply[6] = 1  # Where the last switch leaves the hop pointer.
        self._output.write(FRAME.pack(PACKET, reply.qp, packet.lid, packet.pkey, reply.qp, packet.sl, 0, reply))

    def mourn(self, journey: Journey) -> None:
        """Nothing tells of a loss. The guest's kernel has the timers."""

    def flush(self) -> None:
        self._show_state()
        self._output.flush()
