"""Time every feature through each interface, at several sizes, beside a peer where there is a plain one.

    python -m benchmarks.wide [--through python|command|server] [--rows 10000 100000] [WORD ...]

With words, only the cases whose names hold one of them are run. Each cell has wall and CPU seconds. "Growth"
is the power of the rows with which CPU time grew between the last two sizes. Through Python, kernels are
loaded beforehand, and "Unheeding" is the most CPU time that passed without a look for Cancel.
The benchmarks `pages`, `lists`, `list_requests`, `research` and `tolerance` go deeper into their parts.
"""

import argparse
import math
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from importlib import import_module
from pathlib import Path

from benchmarks.wide import inputs

INTERFACES = ("python", "command", "server")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--through", choices=INTERFACES, default="python")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--inputs", type=Path, help="a folder to keep the input files in, for the next run")
    parser.add_argument("--recordlinkage", type=Path, help="a Python that has that library, as a peer")
    options = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As on the command line. Idle threads would spin.
    interface = import_module(f"benchmarks.wide.through_{options.through}")
    words = options.words or [""]
    cases = {name: case for name, case in interface.CASES.items() if any(word in name for word in words)}
    files = {file for case in cases.values() for file in case.files}
    peer_python = options.recordlinkage and options.recordlinkage.absolute()

    figures: dict[str, list] = {name: [] for name in cases}
    with tempfile.TemporaryDirectory() as scratch:
        for rows in [*interface.WARMING_ROWS, *options.rows]:
            (folder := Path(options.inputs or scratch, str(rows))).mkdir(parents=True, exist_ok=True)
            with chdir(folder):
                with ProcessPoolExecutor(1) as apart:  # A child's peak memory starts from its parent's.
                    apart.submit(inputs.write, files, rows).result()
                for name, figure in interface.run(cases, peer_python if rows == options.rows[-1] else None):
                    print(f"{name}, {rows:,} rows: {figure}", file=sys.stderr)
                    figures[name].append(figure)
    _print_table({name: own[len(interface.WARMING_ROWS) :] for name, own in figures.items()}, options.rows)


def _print_table(figures: dict[str, list], sizes: list[int]) -> None:
    notes = list(dict.fromkeys(note for own in figures.values() for note in own[-1].notes))
    headers = ["Case", *(f"{rows:,} rows" for rows in sizes), "Growth", *notes]
    print("|", " | ".join(headers), "|\n" + "|---" * len(headers) + "|")
    for name, own in figures.items():
        growth = ""
        if len(own) > 1 and own[-2].cpu_seconds and own[-1].cpu_seconds:
            growth = f"{math.log(own[-1].cpu_seconds / own[-2].cpu_seconds, sizes[-1] / sizes[-2]):.2f}"
        cells = [name, *map(str, own), growth, *(own[-1].notes.get(note, "") for note in notes)]
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
