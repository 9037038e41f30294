"""Measure each metric's `nanoseconds`: one core's time for one pair of rows in one column.

    python benchmarks/tolerance_costs.py [--rows 2000] [METRIC ...]

The figure is the mean over the 8 columns of two files of generated people.
"""

import argparse
import time

import numpy as np

from linkwright import pipeline
from linkwright.compare.by_metric import decode, encode
from linkwright.metrics import METRICS
from linkwright.models.tolerance.levels import Levels
from linkwright.models.tolerance.tiles import Tile
from linkwright.spec import Spec
from linkwright.synth.people import generate_two


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2000, help="in each file")
    parser.add_argument("metrics", nargs="*", default=[metric.name for metric in METRICS])
    options = parser.parse_args()
    rows, people = options.rows, generate_two(options.rows, options.rows, seed=1)
    for name in options.metrics:
        spec = Spec.parse({"id_a": "id", "method": "tolerance", "metric": name})
        inputs = pipeline.load(spec, people.a.table, people.b.table)
        spec = pipeline.resolve_spec(inputs, spec)
        columns, levels = decode(encode(inputs, spec), spec), Levels.of(spec)
        for size in (min(rows, 100), rows):  # The small run loads the compiled loops.
            started = time.process_time()
            Tile.compare(columns, levels, np.array([0, size, rows, rows + size])).read(len(levels), 0)
        measured = (time.process_time() - started) * 1e9 / rows**2 / len(columns)
        print(f"{name:17} measured {measured:6.1f} ns, declared {METRICS[name].nanoseconds:g}", flush=True)


if __name__ == "__main__":
    main()
