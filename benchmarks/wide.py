"""Time every feature of the command line, as whole processes, on a small input and a larger one.

    python -m benchmarks.wide [--rows 2000 100000] [WORD ...]

With words, only the cases whose names hold one of them are run. The benchmarks `pages`, `lists`,
`list_requests` and `research` time the other interfaces.
"""

import argparse
import random
import secrets
import shlex
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

from benchmarks.timer import LINKWRIGHT, timed

TWO, FEW = "link a.csv b.csv --id id", "link few_a.csv few_b.csv --id id"
ONE = "link people.csv --id id"
CLASSIC = ("fellegi-sunter", "kmeans", "farthest-first", "hybrid")
BLOCKERS = (
    "keys:keys=surname+date_of_birth",
    "sorted-neighbourhood:keys=surname",
    "qgram:keys=phone",
    "canopy",
    "suffix-array:keys=phone",
)
CASES = {
    "people": ONE,
    "two files": TWO,
    "five files": "link part0.csv part1.csv part2.csv part3.csv part4.csv --id id",
    "60 columns": "link wide.csv --id id",
    **{kind: f"link {kind}.csv --id id" for kind in ("companies", "products", "addresses")},
    **{f"read {ending}": f"link people.{ending} --id id" for ending in ("json", "parquet", "xlsx", "csv.gz")},
    **{f"write {ending}": f"{ONE} --format {ending}" for ending in ("json", "parquet", "xlsx")},
    "households and mailing": f"{ONE} --also households,mailing",
    "merge plan": f"{ONE} --also merge_plan",
    "suppression": f"{ONE} --suppress few_a.csv",
    "review questions": f"{ONE} --also questions",
    "rules": f"{TWO} --never-link 'sex differs'",
    "tolerance, a tenth of the rows": f"{FEW} --method tolerance",
    "bayesian, a tenth of the rows": f"{FEW} --method bayesian --also draws",
    "link rates": f"{TWO} --also link_rates",
    "learned error model": f"{TWO} --method fellegi-sunter --metric learned",
    "presence and key difference": f"{TWO} --method fellegi-sunter --presence --metric key-difference",
    "profile": "profile people.csv",
    "geocode": "geocode places.csv reference.csv --id id",
    "encode": "encode a.csv --id id --secret-file secret.txt",
    "link encoded files": "link encoded_a.csv encoded_b.csv --id id",
    **{f"method {name}": f"{TWO} --method {name}" for name in CLASSIC},
    **{f"blocking {each.split(':')[0]}": f"{TWO} --blocking {each}" for each in BLOCKERS},
}


def write_inputs(rows: int) -> None:
    """Write every file that a case reads into the current folder."""
    import gzip

    import pyarrow as pa

    from benchmarks import geocoding, things
    from linkwright.synth.people import generate, generate_two
    from linkwright.tables.write import write_csv, write_table

    people = generate(rows, seed=2).table.cells
    for ending in ("csv", "json", "parquet", "xlsx"):
        with open(f"people.{ending}", "wb") as file:
            write_table("people", people, file, ending)
    Path("people.csv.gz").write_bytes(gzip.compress(Path("people.csv").read_bytes(), 1))
    for part in range(5):
        write_csv(people.take(pa.array(range(part, rows, 5))), f"part{part}.csv")
    for prefix, each in (("", rows // 2), ("few_", max(rows // 20, 100))):
        both = generate_two(each, each, seed=2)
        write_csv(both.a.table.cells, f"{prefix}a.csv")
        write_csv(both.b.table.cells, f"{prefix}b.csv")
    chance = random.Random(2)
    for column in range(60 - people.num_columns):
        values = [f"{chance.randrange(10 ** (1 + column % 4))}" for _ in range(rows)]
        people = people.append_column(f"measure {column}", pa.array(values))
    write_csv(people, "wide.csv")
    for kind in things.KINDS:
        write_csv(things.generate(kind, rows)[0], f"{kind}.csv")
    places, reference = geocoding.region(rows)
    places[["id", "address"]].to_csv("places.csv", index=False)
    reference.to_csv("reference.csv", index=False)
    Path("secret.txt").write_text(secrets.token_hex(32))
    for side in "ab":
        options = ["--id", "id", "--secret-file", "secret.txt", "--out", f"encoded_{side}.csv"]
        timed(LINKWRIGHT, "encode", f"{side}.csv", *options)


def cell(command: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            run = timed(
                LINKWRIGHT,
                *shlex.split(command),
                "--out",
                Path(scratch, "out.csv" if command.startswith("encode") else "out"),
            )
        except subprocess.CalledProcessError:
            return "refused"
    return f"{run.seconds:.1f} s, {run.megabytes / 1000:.1f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--rows", type=int, nargs="+", default=[2000, 100_000])
    options = parser.parse_args()
    names = [name for name in CASES if not options.words or any(word in name for word in options.words)]
    cells: dict[str, list[str]] = {name: [] for name in names}
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            with ProcessPoolExecutor(1) as apart:  # A child's peak memory starts from its parent's.
                apart.submit(write_inputs, rows).result()
            for name in names:
                cells[name].append(cell(CASES[name]))
    print("| Case |", " | ".join(f"{rows:,} rows" for rows in options.rows), "|")
    print("|---" * (1 + len(options.rows)) + "|")
    for name in names:
        print(f"| {name} |", " | ".join(cells[name]), "|")


if __name__ == "__main__":
    main()
