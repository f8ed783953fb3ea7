#!/usr/bin/env python3
"""make_host.py KIND DIR [SECONDS]: writes the sysfs tree of a healthy machine, for `rdmastat --sysfs DIR`.

With SECONDS the traffic counters stand that much later. Writing over a tree of the same kind also undoes edits.
"""

from __future__ import annotations

import sys
from pathlib import Path

from machines import KINDS
from tree import Tree, write


def main(arguments: list[str]) -> None:
    usage = "usage: make_host.py KIND DIR [SECONDS]\nkinds: " + " ".join(KINDS)
    if len(arguments) not in (2, 3) or arguments[0] not in KINDS:
        sys.exit(usage)
    kind, root, seconds = arguments[0], Path(arguments[1]).resolve(), (arguments + ["0"])[2]
    if not seconds.replace(".", "", 1).isdecimal():
        sys.exit(usage)
    try:
        mark = root / ".kind"
        if root.exists() and any(root.iterdir()) and not (mark.exists() and mark.read_text().strip() == kind):
            sys.exit(f"make_host.py: {arguments[1]} holds something other than a {kind} tree")
        write(root, {mark.name: kind})
        Tree(root, KINDS[kind](), float(seconds)).write_all()
    except OSError as error:
        sys.exit(f"make_host.py: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
