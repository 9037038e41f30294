"""Time each metric of the tolerance method beside the best library's all-pairs call, where there is one.

    python -m benchmarks.tolerance [--text short|titles|long] [METRIC ...]
    python -m benchmarks.tolerance --whole [METRIC ...]

Short text is generated people with 8 columns. Titles are one column of products, and long text is one
column of 200 words. The metrics for
numbers, dates and places get three columns of those. Times are CPU seconds within this process, from tables
to links. The peer compares some rows of A with all of B, and that part of its time is multiplied up.
`--whole` instead runs both in full on the people, as processes, and takes the median wall time of three.

Both must count the same pairs at every level. Exits 1 if a metric misses its target, or if the wizard's
estimate is out by more than a factor of 2.
"""

import argparse
import csv
import gc
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.timer import LINKWRIGHT, timed

MIN_RATIO, MIN_RATIOS = 10, {"edit": 15, "jaro": 15}
ROWS = {"short": 20_000, "titles": 20_000, "long": 5000}  # In each file.
# Fewer for the metrics that would take minutes.
FEWER_ROWS = {
    "short": {"learned": 700, "atomic": 3000}
    | dict.fromkeys(["soft-tfidf", "affine-gap"], 5000)
    | {"smith-waterman": 10_000},
    "titles": {"learned": 400, "atomic": 5000} | dict.fromkeys(["soft-tfidf", "smith-waterman"], 10_000),
    "long": {"learned": 8, "soft-tfidf": 100}
    | dict.fromkeys(["smith-waterman", "affine-gap"], 200)
    | dict.fromkeys(["jaro", "jaro-winkler", "atomic", "double-metaphone"], 1000),
}
MEASURES = ("number", "date", "distance")
_PEER_SECONDS = 0.5  # Its strip of A is doubled until it takes this long.
_MIN_ESTIMATED_SECONDS = 1  # The wizard calls anything up to five times this "a few seconds".


@cache
def tables(kind: str, rows: int) -> tuple[Any, Any]:
    from benchmarks import things
    from linkwright.synth.people import generate_two

    if kind == "short":
        people = generate_two(rows, rows, seed=1)
        return people.a.table.cells, people.b.table.cells
    if kind == "titles":
        products = things.generate("products", 2 * rows)[0]
        return products[:rows], products[rows:]
    return things.descriptions(rows) if kind == "long" else things.measures(kind, rows)


def clocked(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.process_time()
    found = work()
    return time.process_time() - started, found


def run_ours(pair: tuple[Any, Any], metric: str) -> tuple[list[int], float]:
    """Return the count at each level, and the seconds that the wizard would have told."""
    from linkwright import pipeline
    from linkwright.methods.tolerance.cost import estimate
    from linkwright.spec import Spec
    from linkwright.tables.cells import TEXT
    from linkwright.tables.table import Table

    parameters = {"edits": "m/rn=0.3"} if metric == "learned" else {}  # Learning is another benchmark's.
    chosen = {"name": metric, "parameters": parameters}
    spec = Spec.parse({"id_a": "id", "method": "tolerance", "metric": chosen})
    as_text = [each.from_arrays([cells.cast(TEXT) for cells in each], each.column_names) for each in pair]
    inputs = pipeline.load(spec, *map(Table, "ab", as_text))
    result = pipeline.run(inputs, spec)
    return result.scores.histogram.pairs.tolist(), estimate(inputs.scope, result.spec, inputs).seconds


def peer_seconds(pair: tuple[Any, Any], metric: str) -> float:
    from benchmarks.tolerance_baseline import Baseline

    preparing, baseline = clocked(lambda: Baseline(*_frames(pair), metric))
    rows = 1
    while (seconds := clocked(lambda n=rows: baseline.compare(n))[0]) < _PEER_SECONDS and rows < len(pair[0]):
        rows = min(rows * (2 if seconds > _PEER_SECONDS / 4 else 8), len(pair[0]))
    return preparing + seconds * len(pair[0]) / rows


def _frames(pair: tuple[Any, Any]) -> list[Any]:
    return [each.to_pandas().set_index("id") for each in pair]


def race(metric: str, text: str, rows: int | None) -> bool:
    from benchmarks.tolerance_baseline import PEERS, Baseline

    kind, rows = metric if metric in MEASURES else text, rows or FEWER_ROWS[text].get(metric, ROWS[text])
    few = tables(kind, min(rows // 4, 12 if text == "long" else 300))
    counted = run_ours(few, metric)[0]  # This also loads the kernels.
    pair = tables(kind, rows)
    gc.collect()
    ours, (_, told) = clocked(lambda: run_ours(pair, metric))
    held = max(ours, told) < _MIN_ESTIMATED_SECONDS or 0.5 <= told / ours <= 2
    beside = "| |"
    if metric in PEERS:
        _check(metric, counted, Baseline(*_frames(few), metric).compare(len(few[0]))[0])
        theirs = peer_seconds(pair, metric)
        held &= theirs / ours >= MIN_RATIOS.get(metric, MIN_RATIO)
        beside = f"| {theirs:,.1f} | {theirs / ours:,.1f}"
    print(f"| {metric} | {text} | {rows:,} | {ours:.2f} | {told:.2f} {beside} | {'' if held else 'missed'} |")
    return held


def _check(metric: str, ours: list[int], theirs: list) -> None:
    if ours != [pairs for _, pairs in theirs]:
        sys.exit(f"{metric}: the counts differ. Linkwright: {ours}. Baseline: {theirs}")


def write_people(folder: Path, rows: int) -> None:
    from linkwright.tables.write import write_csv

    for name, cells in zip("ab", tables("short", rows), strict=True):
        write_csv(cells, folder / f"{name}.csv")


def race_processes(folder: Path, metric: str) -> bool:
    files = folder / "a.csv", folder / "b.csv"
    link = LINKWRIGHT, "link", *files, "--id", "id", "--method", "tolerance", "--metric", metric
    timed(*link, "--out", folder / "out")  # The first run after installing compiles the kernels.
    ours = timed(*link, "--out", folder / "out", repeats=3)
    baseline = sys.executable, "-m", "benchmarks.tolerance_baseline", *files, metric, folder / "links.csv"
    theirs = timed(*baseline, repeats=3)
    with (folder / "out/stats.csv").open(encoding="utf-8-sig") as stats:
        counted = [int(row["pairs"]) for row in csv.DictReader(stats) if int(row["pairs"])]
    _check(metric, counted, json.loads(theirs.output))
    ratio = theirs.seconds / ours.seconds
    print(f"{metric:5} baseline   {theirs}\n{metric:5} linkwright {ours}  {ratio:.1f} times faster")
    return ratio >= MIN_RATIOS.get(metric, MIN_RATIO)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("metrics", nargs="*")
    parser.add_argument("--text", choices=ROWS)
    parser.add_argument("--rows", type=int, help="in each file")
    parser.add_argument("--whole", action="store_true")
    options = parser.parse_args()
    if options.whole:
        with tempfile.TemporaryDirectory() as folder:
            with ProcessPoolExecutor(1) as apart:  # A child's peak memory starts from its parent's.
                apart.submit(write_people, Path(folder), options.rows or ROWS["short"]).result()
            held = [race_processes(Path(folder), name) for name in options.metrics or MIN_RATIOS]
        return not all(held)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As on the command line. Idle threads would spin.
    from linkwright.metrics import METRICS

    print("| Metric | Text | Rows | Linkwright | Its estimate | Peer | Times faster | |\n" + "|---" * 8 + "|")
    held = [
        race(metric, text, options.rows)
        for text in ([options.text] if options.text else ROWS)
        for metric in options.metrics or [each.name for each in METRICS]
        if text == "short" or metric not in MEASURES
    ]
    return not all(held)


if __name__ == "__main__":
    sys.exit(main())
