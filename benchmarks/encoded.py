"""Linking without names: accuracy, comparing beside anonlink, and a million rows.

python -m benchmarks.encoded accuracy FOLDER    a.csv, b.csv and truth.csv, with ids in `id`
python -m benchmarks.encoded anonlink PYTHON    a Python that has anonlink and clkhash
python -m benchmarks.encoded scale [ROWS]
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.timer import LINKWRIGHT, timed

_PEER_ROWS = 20_000
# It keeps as many partners for each row. A lower threshold would only slow it.
_ANONLINK = """
import csv, json, sys, time
import anonlink, clkhash.serialization as s
a, b = ([s.deserialize_bitarray(r["clk"].lstrip("'")) for r in csv.DictReader(open(f))] for f in sys.argv[1:])
seconds = []
for _ in range(3):
    started = time.process_time()
    anonlink.similarities.dice_coefficient_accelerated([a, b], 0.75, 8)
    seconds.append(time.process_time() - started)
print(json.dumps(min(seconds)))
"""


def encode(source: Path, scratch: Path) -> list[Path]:
    (scratch / "secret").write_text("a secret for this benchmark")
    files = [scratch / f"{name}-encoded.csv" for name in "ab"]
    for name, file in zip("ab", files, strict=True):
        options = "--id", "id", "--secret-file", scratch / "secret", "--out", file
        print("encode", timed(LINKWRIGHT, "encode", source / f"{name}.csv", *options))
    return files


def accuracy(source: Path, scratch: Path) -> None:
    print("link  ", timed(LINKWRIGHT, "link", *encode(source, scratch), "--out", scratch / "out"))
    links = pd.read_csv(scratch / "out/links.csv", dtype=str).query("decision == 'link'")
    truth = pd.read_csv(source / "truth.csv", dtype=str)[["id_a", "id_b"]]
    right = len(links.merge(truth))
    f1 = 2 * right / (len(links) + len(truth))
    print(f"precision {right / len(links):.4f} recall {right / len(truth):.4f} F1 {f1:.4f}")


def invent(rows: int, scratch: Path) -> Path:
    timed(LINKWRIGHT, "generate", rows, "--rows-b", rows, "--out", scratch / "people")
    return scratch / "people"


def beside_anonlink(python: str, scratch: Path) -> None:
    """Both compare every pair of the same encodings on one core. The time is the least of three, in CPU."""
    from linkwright.clk.files import filters_of
    from linkwright.clk.search import among_all
    from linkwright.tables.read import read_table

    files = encode(invent(_PEER_ROWS, scratch), scratch)
    a, b = (filters_of(read_table(file)) for file in files)
    seconds = []
    for _ in range(3):
        started = time.process_time()
        among_all(a, b)
        seconds.append(time.process_time() - started)
    ours = min(seconds)
    theirs = json.loads(timed(python, "-c", _ANONLINK, *files).output)
    print(f"{_PEER_ROWS**2:,} pairs: ours {ours:.2f} s, anonlink {theirs:.2f} s, {theirs / ours:.1f} times")


def main(task: str, argument: str = "1000000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if task == "anonlink":
            beside_anonlink(argument, scratch)
        else:
            accuracy(Path(argument) if task == "accuracy" else invent(int(argument) // 2, scratch), scratch)


if __name__ == "__main__":
    main(*sys.argv[1:])
