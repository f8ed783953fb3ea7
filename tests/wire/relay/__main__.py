"""relay guest FIFOS | relay preload NAME: serves that front, as SIM_HOST of the ibsim at IBSIM_SOCKNAME.

It takes commands on standard input, and ends each answer with a line that holds ".0", or ".1" for a failure.
"""

from __future__ import annotations

import os
import sys

from .guest import Guest
from .ibsim import Simulator
from .preload import Preload
from .wire import Wire


def carry_out(wire: Wire, words: list[str]) -> list[str]:
    answer = []
    match words:
        case ["total" | "counts" as form]:
            answer = [*(wire.tally.counts() if form == "counts" else []), wire.tally.total()]
            wire.tally.clear()
        case ["log"]:
            answer = list(map(str, wire.tally.journeys))
        case ["clear"]:
            wire.clear()
            wire.tally.clear()
        case ["seed", number]:
            wire.rules.dice.seed(int(number))
        case ["forget"]:
            wire.agents.forget()
        case [verb, value, *keys]:
            wire.rules.add(verb, value, keys)
        case _:
            raise ValueError("no such command")
    wire.agents.read_state()
    return answer


def obey(wire: Wire) -> None:
    """The sender waits for each answer, so no second line can hide in the buffer."""
    if not (line := sys.stdin.readline()):
        sys.exit()
    try:
        print(*carry_out(wire, line.split()), ".0", sep="\n", flush=True)
    except ValueError as error:
        print(f"wire: cannot do '{line.strip()}': {error}\n.1", flush=True)


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[1] not in ("guest", "preload"):
        sys.exit(__doc__)
    wire = Wire(Simulator(os.environ["IBSIM_SOCKNAME"], os.environ["SIM_HOST"]))
    if sys.argv[1] == "guest":
        wire.front = Guest(wire, sys.argv[2])
    else:
        wire.front = Preload(wire, sys.argv[2])
    wire.loop.readers[sys.stdin.fileno()] = lambda: obey(wire)
    wire.run()


main()
