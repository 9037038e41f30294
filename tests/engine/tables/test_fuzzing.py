"""Whatever a file holds, the project's own parsers give a table or a refusal, within a cap on work.

Run as a program, this tries more: `python -m tests.engine.tables.test_fuzzing SEED ROUNDS`.
"""

import contextlib
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pytest

from linkwright.errors import InputError
from linkwright.tables.read import read_table
from linkwright.text import dates
from tests.paths import ROOT

PIECES = [
    *",;\t|~\"' \r\n\0\ufeff=-+*#:.<>[]{}()@/_é٣²1aT",
    *[
        "\n",
        "\n",
        ",",
        ",",
        '""',
        "name",
        "city",
        "Ann",
        "1980-01-02",
        "31",
        "May",
        "12:30",
        "Total",
        "Note: ",
    ],
    *['{"a":', "[[", '="0"', "(2 rows)", "#a+b", "<a", "BEGIN:VCARD\n", "END:VCARD\n", "N:"],
]
# Seconds of processor time for all rounds. They need a few, and a quadratic parser needs hours.
MAX_SECONDS = 120
MAX_BYTES = 2 * 2**30
LONG_RUN = 90_000


def fuzz(seed, rounds):
    """Each input is saved before it is read, so the one that fails is left in the folder that is printed."""
    chance = random.Random(seed)

    def text(most):
        return "".join(chance.choices(PIECES, k=chance.randint(0, most)))

    path = Path(tempfile.mkdtemp()) / "input"
    print(path, flush=True)
    for number in range(rounds):
        cell = text(6)
        if number < 2:
            cell = "1 "[number] * LONG_RUN + "x"
        elif number % 20 == 0:
            unit = text(2) or "1"
            cell = text(2) + unit * (LONG_RUN // len(unit)) + text(2)
        content = chance.choice(["", "name,city\n", "a,b\n1,"]) + cell + text(chance.choice([0, 10, 60]))
        path.write_bytes(content.encode())
        with contextlib.suppress(InputError):
            table = read_table(path, encoding="utf-8", header_row=chance.choice([None, None, None, 0, 2]))
            assert len(set(table.columns)) == len(table.columns) > 0
        [digits] = dates.standardise(pa.array([f"1{cell}" if number == 1 else cell])).to_pylist()
        assert digits == "" or digits.isdigit()
    path.unlink()
    path.parent.rmdir()


def peak_bytes():
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux, ru_maxrss starts at the peak of the process that started this one.
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


@pytest.mark.full
def test_no_input_crashes_or_stalls_the_parsers():
    command = [sys.executable, "-m", "tests.engine.tables.test_fuzzing", "1", "300"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS))
    fuzz(*map(int, sys.argv[1:]))
    assert peak_bytes() < MAX_BYTES
