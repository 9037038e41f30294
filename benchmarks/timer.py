"""Timing whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

LINKWRIGHT = Path(sys.executable).with_name("linkwright")


@dataclass(frozen=True)
class Timing:
    seconds: float  # Wall time, from start to exit.
    cpu_seconds: float
    megabytes: float  # Peak resident memory.
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s wall {self.cpu_seconds:7.2f} s CPU {self.megabytes:6.0f} MB"


def timed(*command: object, repeats: int = 1) -> Timing:
    """The run with the median wall time. Raises if the command fails.

    A child's peak memory starts from its parent's, so the caller should stay small.
    """
    runs = sorted(
        (_once([str(word) for word in command]) for _ in range(repeats)), key=lambda run: run.seconds
    )
    return runs[len(runs) // 2]


def _once(command: list[str]) -> Timing:
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        unit = 1 if sys.platform == "darwin" else 1024
        return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6, output.read())
