"""Time the automatic method beside Splink on generated people, process against process.

    python -m venv splink && splink/bin/pip install 'splink>=5'
    python benchmarks/automatic.py --splink splink/bin/python 100000 1000000 1000x1000000

A size is the rows of one file to dedupe, or of two to merge. Exits 1 if, from 100,000 rows up, Linkwright
takes over half of Splink's time or scores an F1 under 0.99.
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from timer import LINKWRIGHT, timed

SPLINK = Path(__file__).with_name("splink_people.py")
MIN_JUDGED_ROWS, MIN_F1, MAX_SHARE_OF_TIME = 100_000, 0.99, 0.5


def write_people(size: str, folder: Path) -> list[Path]:
    from linkwright.synth.people import generate, generate_two
    from linkwright.tables.write import write_csv

    rows = [int(count) for count in size.split("x")]
    people = generate(*rows, seed=1) if len(rows) == 1 else generate_two(*rows, seed=1)
    files = [folder / name for name in ("a.csv", "b.csv")[: len(rows)]]
    for file, side in zip(files, [people] if len(rows) == 1 else [people.a, people.b], strict=True):
        write_csv(side.table.cells, file)
    write_csv(people.truth(), folder / "truth.csv")
    return files


def f1(entities: Path, files: list[Path]) -> float:
    """Over all pairs that share an entity, across the files if there are two. Ids differ between files."""
    import pandas as pd

    entity = pd.read_csv(entities, dtype=str).set_index("id")["entity_id"]
    truth = pd.read_csv(files[0].with_name("truth.csv"), dtype=str)
    right = (truth["id_a"].map(entity) == truth["id_b"].map(entity)).sum()
    sizes = [pd.read_csv(file, dtype=str, usecols=["id"])["id"].map(entity).value_counts() for file in files]
    linked = (sizes[0] * (sizes[0] - 1) / 2 if len(files) == 1 else sizes[0] * sizes[1]).sum()
    return 2 * right / (linked + len(truth))


def apart(work, *arguments):
    """In a process of its own, so that this one stays small."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(work, *arguments).result()


def race(size: str, splink: str | None, repeats: int, memory: str | None) -> bool:
    with tempfile.TemporaryDirectory() as name:
        out = Path(name, "out")
        files = apart(write_people, size, Path(name))
        limit = ["--memory", memory] if memory else []
        ours = timed(LINKWRIGHT, "link", *files, "--id", "id", "--out", out, *limit, repeats=repeats)
        score = apart(f1, out / "entities.csv", files)
        print(f"{size:>14} linkwright {ours}  F1 {score:.4f}", flush=True)
        held = score >= MIN_F1
        if splink:
            theirs = timed(splink, SPLINK, *files, out / "splink.csv", repeats=repeats)
            print(
                f"{size:>14} splink     {theirs}  F1 {apart(f1, out / 'splink.csv', files):.4f}", flush=True
            )
            held &= ours.seconds <= MAX_SHARE_OF_TIME * theirs.seconds
    return held or sum(map(int, size.split("x"))) < MIN_JUDGED_ROWS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sizes", nargs="*", default=["2000", "100000", "1000000"])
    parser.add_argument("--splink", help="a Python that has Splink 5")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--memory", help="a limit for Linkwright, such as 4GB")
    options = parser.parse_args()
    missed = [
        size for size in options.sizes if not race(size, options.splink, options.repeats, options.memory)
    ]
    return len(missed)


if __name__ == "__main__":
    sys.exit(main())
