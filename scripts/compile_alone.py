#!/usr/bin/env python3
"""compile_alone.py BUILD_FOLDER FILE...: checks that each C++ file compiles by itself, as outside a unity build.

Most of a file's time goes to the system's headers. So similar files share a precompiled header, which holds only
headers that each of them includes anyway, and therefore hides no missing #include.
"""
import functools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LARGEST_GROUP = 24


@functools.cache
def system_headers(source: str) -> frozenset[str]:
    """The C++ libraries' headers that it names, itself or through the project's. Those of C cost little."""
    text = Path(source).read_text(encoding="utf-8")
    own = re.findall(r'^#include "(.+)"', text, re.MULTILINE)
    named = re.findall(r"^#include <([a-z_]+|gmock/gmock\.h)>", text, re.MULTILINE)
    return frozenset(named).union(*(system_headers(header) for header in own if Path(header).exists()))


@functools.cache
def size_of(header: str) -> int:
    command = ["clang++", "-std=c++20", "-E", "-P", "-x", "c++", "-"]
    return len(subprocess.check_output(command, input=f"#include <{header}>\n".encode()))


def groups_of(files: list[str]) -> list[list[str]]:
    """Splits them, again and again, by the header that is costliest not to share."""
    users = Counter(header for file in files for header in sorted(system_headers(file)))
    gains = {header: count * size_of(header) for header, count in users.items() if 4 <= count < len(files)}
    if len(files) <= LARGEST_GROUP or not gains:
        return [files]
    best = max(gains, key=lambda header: gains[header] * (len(files) - users[header]))
    return (groups_of([file for file in files if best in system_headers(file)])
            + groups_of([file for file in files if best not in system_headers(file)]))


def compiles(compiler: list[str], files: list[str]) -> bool:
    shared = frozenset.intersection(*map(system_headers, files))
    with tempfile.TemporaryDirectory() as folder:
        header, precompiled = Path(folder, "shared.hpp"), f"{folder}/shared.pch"
        header.write_text("".join(f"#include <{name}>\n" for name in sorted(shared)))
        subprocess.run([*compiler, "-fpch-instantiate-templates", header, "-o", precompiled], check=True)
        return subprocess.run([*compiler, "-fsyntax-only", "-include-pch", precompiled, *files]).returncode == 0


def main() -> int:
    commands = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    words = {word for entry in commands for word in shlex.split(entry["command"])}
    definitions = sorted(word for word in words if word.startswith("-D"))
    compiler = ["clang++", "-std=c++20", "-w", "-I.", *definitions]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(functools.partial(compiles, compiler), groups_of(sys.argv[2:])))) else 1


if __name__ == "__main__":
    sys.exit(main())
