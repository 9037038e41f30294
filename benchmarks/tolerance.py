"""Time `linkwright link --method tolerance` beside rapidfuzz `cdist` with numpy, process against process.

    python benchmarks/tolerance.py [--rows 20000] [--repeats 3]

Both merge two files of generated people with 8 columns, and must count the same pairs at every level.
Exits 1 if Linkwright is less than 4 times faster or needs 1 GB.
"""

import argparse
import csv
import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from timer import LINKWRIGHT, timed

BASELINE = Path(__file__).with_name("tolerance_baseline.py")
MIN_RATIO, MAX_MEGABYTES = 4, 1000


def write_people(rows: int, folder: Path) -> None:
    from linkwright.synth.people import generate_two
    from linkwright.tables.write import write_csv

    people = generate_two(rows, rows, seed=1)
    write_csv(people.a.table.cells, folder / "a.csv")
    write_csv(people.b.table.cells, folder / "b.csv")


def race(folder: Path, metric: str, repeats: int) -> bool:
    files = folder / "a.csv", folder / "b.csv"
    link = LINKWRIGHT, "link", *files, "--id", "id", "--method", "tolerance", "--metric", metric
    timed(*link, "--out", folder / "out")  # The first run after installing compiles the kernels.
    ours = timed(*link, "--out", folder / "out", repeats=repeats)
    theirs = timed(sys.executable, BASELINE, *files, metric, folder / "links.csv", repeats=repeats)
    with (folder / "out/stats.csv").open(encoding="utf-8-sig") as stats:
        counted = [int(row["pairs"]) for row in csv.DictReader(stats) if int(row["pairs"])]
    if counted != [pairs for _, pairs in json.loads(theirs.output)]:
        sys.exit(f"{metric}: the counts differ. Linkwright: {counted}. Baseline: {theirs.output}")
    ratio = theirs.seconds / ours.seconds
    print(
        f"{metric:5} baseline   {theirs}\n{metric:5} linkwright {ours}  {ratio:.1f} times faster", flush=True
    )
    return ratio >= MIN_RATIO and ours.megabytes < MAX_MEGABYTES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000, help="in each file")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1) as apart:
            apart.submit(write_people, options.rows, Path(folder)).result()
        held = [race(Path(folder), metric, options.repeats) for metric in ("edit", "jaro")]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
