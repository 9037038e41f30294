"""Running a compiled file parser in a process of its own, whose memory is capped.

A few kilobytes can make such a parser ask for gigabytes, or abort. Then only that process ends. It prints its
findings as lines of JSON. This module imports nothing large, so that the process starts at once.
"""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CELLS_PER_MESSAGE = 200_000
_OWN_BYTES = 256 * 2**20  # Address space for Python and the parser's libraries.


class ParserFailed(Exception):
    """Its argument is the cause: `huge`, `damaged`, or a `fault` that the process sent."""


def run_parser(module: str, allowance: int, *arguments: str) -> Iterator[dict[str, Any]]:
    """The messages of a module run as a program. It may use, and may print, `allowance` bytes."""
    command = [sys.executable, "-P", "-m", module, str(allowance + _OWN_BYTES)]
    command += [argument.replace("\0", "") for argument in arguments]
    search_path = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    # NumPy would otherwise reserve address space for a thread on each core.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(search_path), "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment
    ) as process:
        assert process.stdout
        assert process.stderr
        try:
            for line in process.stdout:
                allowance -= len(line)  # One long shared string can fill any number of cells.
                if allowance < 0 or not line.endswith(b"\n"):
                    raise ParserFailed("huge")
                message = json.loads(line)
                if "fault" in message:
                    raise ParserFailed(message["fault"])
                yield message
            complaint = process.stderr.read().lower()
            if process.wait():
                starved = process.returncode < 0 or b"memory" in complaint or b"capacity" in complaint
                raise ParserFailed("huge" if starved else "damaged")
        finally:
            process.kill()


def start_parser() -> list[str]:
    """Within the parser's process: cap its memory, and return the arguments given to `run_parser`."""
    import warnings

    warnings.simplefilter("ignore")  # Standard error is read only at the end, so it must not fill up.
    memory, *arguments = sys.argv[1:]
    with contextlib.suppress(ImportError, ValueError):  # No such limit here, or a lower one is already set.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (int(memory), int(memory)))
    return arguments


def send(**message: Any) -> None:
    print(json.dumps(message))
