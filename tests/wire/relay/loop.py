"""Time and input.

A process is a generator that yields the seconds it wants to wait. Each step takes place at the time that it asked
for, however late this program gets to it, so the queues do not depend on the host's load.
"""

from __future__ import annotations

import heapq
import itertools
import select
import time
from collections.abc import Callable, Iterator

Process = Iterator[float]


class Loop:
    def __init__(self) -> None:
        self.now = time.monotonic()
        self.readers: dict[int, Callable[[], None]] = {}
        self._agenda: list[tuple[float, int, Process]] = []
        self._order = itertools.count()

    def start(self, process: Process, after: float = 0) -> None:
        heapq.heappush(self._agenda, (self.now + after, next(self._order), process))

    def run_due(self) -> None:
        horizon = time.monotonic()
        while self._agenda and self._agenda[0][0] <= horizon:
            self.now, _, process = heapq.heappop(self._agenda)
            if (wait := next(process, None)) is not None:
                self.start(process, wait)

    def read_until_due(self) -> None:
        wait = max(0, self._agenda[0][0] - time.monotonic()) if self._agenda else None
        ready = select.select(list(self.readers), [], [], wait)[0]
        self.now = time.monotonic()
        for descriptor in ready:
            if reader := self.readers.get(descriptor):
                reader()
