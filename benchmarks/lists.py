"""Measure a lasting list of generated people against its targets.

    python benchmarks/lists.py --splink splink/bin/python 1000000

The list is a SQLite file, unless --postgres gives a URL. Exits 1 if, at a million rows, a target is missed.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from timer import LINKWRIGHT, timed

import linkwright
from linkwright.synth.people import generate

SPLINK = Path(__file__).with_name("splink_match.py")
JUDGED_SIZE, NEW_ROWS, PUTS, CHANGED_ROWS, SPLINK_MATCHES = 1_000_000, 2000, 300, 1000, 30
missed = []


def judge(what: str, figure: float, least: float = 0, most: float = np.inf) -> None:
    target = f"at least {least}" if least else f"at most {most}"
    print(f"{what:62} {figure:9.4f}  ({target})", flush=True)
    if not least <= figure <= most:
        missed.append(what)


def seconds(work, *arguments, **options):
    started = time.perf_counter()
    outcome = work(*arguments, **options)
    return time.perf_counter() - started, outcome


def records(rows: pd.DataFrame) -> list[dict[str, str]]:
    return rows.drop(columns="id").to_dict("records")


def f1(entities: pd.DataFrame, truth: pd.DataFrame) -> float:
    entity = entities.set_index("id")["entity_id"]
    sizes, right = entity.value_counts(), (truth["id_a"].map(entity) == truth["id_b"].map(entity)).sum()
    return 2 * right / ((sizes * (sizes - 1) / 2).sum() + len(truth))


def in_ten_parts(folder: Path, orders: int) -> None:
    """Compare with a batch after the ninth part, which brings no refit, and after the tenth."""
    made = generate(20_000, seed=2)
    people, truth, gaps = made.table.cells.to_pandas(), made.truth().to_pandas(), []
    for order in range(orders):
        # The first order is by surname, so that early parts are no fair sample.
        rows = people.sample(frac=1, random_state=order) if order else people.sort_values("surname")
        size = len(rows) // 10
        with linkwright.open_list(folder / f"parts{order}") as kept:
            for end in range(size, len(rows) + 1, size):
                report = kept.load("people", rows[end - size : end], id="id", append=True)
                if end < 9 * size:
                    continue
                known = truth[truth[["id_a", "id_b"]].isin(set(rows["id"][:end])).all(axis=1)]
                batch = f1(linkwright.link(rows[:end], id="id").entities, known)
                own = f1(kept.table("entities").to_pandas(), known)
                print(f"F1 of {end:,}: batch {batch:.4f}, list {own:.4f}, refit {report.revision.refitted}")
                gaps.append(batch - own)
    judge("Ten parts: F1 below the batch's, at worst", max(*gaps, 0), most=0.005)


def matching(kept, listed: pd.DataFrame, new: pd.DataFrame, batch: pd.Series) -> float:
    """`batch` has the entity of each id in one job over both tables. Return the 95th percentile."""
    kept.match(records(new)[0])
    times, answers = zip(*(seconds(kept.match, record) for record in records(new)), strict=True)
    print(f"Match of {len(new):,} new records: median {1000 * np.median(times):.1f} ms")
    judge("Match, 95th percentile, ms", 1000 * np.percentile(times, 95), most=10)
    is_known = batch[new["id"]].isin(batch[listed["id"]]).to_numpy()
    top = np.array([batch[found[0].record.id] if found else "" for found in answers])
    agrees = top == batch[new["id"]].to_numpy()
    judge(
        f"Top answer is the batch's entity ({is_known.sum()} new records with one)",
        agrees[is_known].mean(),
        0.995,
    )
    is_linked = np.array([bool(found) and found[0].decision == "link" for found in answers])
    print(f"New records that the batch leaves alone, and a match links: {is_linked[~is_known].mean():.4f}")
    held = listed.sample(min(20_000, len(listed)), random_state=0)
    own = kept.table("entities").to_pandas().set_index("id")["entity_id"][held["id"]].to_numpy()
    took, found = seconds(kept.match_table, held, id="id")
    print(f"Matching a file of {len(held):,} rows: {took:.1f} s")
    judge(
        "Top answer is the record's own entity (records of the list)",
        np.mean(found["entity_id"].to_numpy() == own),
        0.995,
    )
    return np.percentile(times, 95)


def writing(kept, listed: pd.DataFrame, new: pd.DataFrame, folder: Path) -> None:
    changed = listed.copy()
    for number, (name, append) in enumerate(
        (("as a file of their own", True), ("within the whole file", False))
    ):
        rows = changed.sample(CHANGED_ROWS, random_state=number).index
        moved = new[number * CHANGED_ROWS :][:CHANGED_ROWS]
        for column in ("address", "city", "postcode", "phone"):
            changed.loc[rows, column] = moved[column].to_numpy()
        (changed.loc[rows] if append else changed).to_csv(folder / "changed.csv", index=False)
        took, report = seconds(kept.load, "people", folder / "changed.csv", append=append)
        judge(f"Loading {report.changed:,} changed rows {name}, s", took, most=2)
    puts = zip(new["id"][:PUTS], records(new), strict=False)
    times = [seconds(kept.put, "people", own_id, record)[0] for own_id, record in puts]
    judge("Put, 95th percentile, ms", 1000 * np.percentile(times, 95), most=50)
    print(f"Erasing one entity: {seconds(kept.erase, 'people', new['id'].iloc[0])[0]:.1f} s")


def measure(rows: int, splink: str | None, postgres: str | None, folder: Path) -> None:
    people = generate(rows + NEW_ROWS, seed=1).table.cells.to_pandas()
    listed, new = people[:rows], people[rows:]
    for name, table in (("all", people), ("listed", listed), ("new", new[:SPLINK_MATCHES])):
        table.to_csv(folder / f"{name}.csv", index=False)
    dedupe = timed(LINKWRIGHT, "link", folder / "all.csv", "--id", "id", "--out", folder / "batch")
    batch = pd.read_csv(folder / "batch" / "entities.csv", dtype=str).set_index("id")["entity_id"]
    print(f"Plain dedupe {dedupe}")
    with linkwright.open_list(postgres or folder / "list", schema="benchmark") as kept:
        try:
            if postgres:
                first = seconds(kept.load, "people", folder / "listed.csv", id="id")[0]
            else:
                load = timed(
                    LINKWRIGHT, "list", "load", folder / "list", "people", folder / "listed.csv", "--id", "id"
                )
                first, size = load.seconds, (folder / "list" / "list.sqlite3").stat().st_size
                print(f"First load   {load}, and {size / 1e6:.0f} MB on disk")
            judge("First load, as a multiple of a plain dedupe", first / dedupe.seconds, most=3)
            ours = matching(kept, listed, new, batch)
            writing(kept, listed, new, folder)
        finally:
            kept.drop()
    if splink:
        theirs = json.loads(timed(splink, SPLINK, folder / "listed.csv", folder / "new.csv").output)[1:]
        print(f"Splink's predict_between for one record: median {1000 * np.median(theirs):.0f} ms")
        judge("Splink's 95th percentile, as a multiple of ours", np.percentile(theirs, 95) / ours, 10)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "rows", type=int, nargs="?", default=JUDGED_SIZE, help="0 measures only the ten parts."
    )
    parser.add_argument("--splink", help="A Python that has Splink 5.")
    parser.add_argument(
        "--postgres", help="A database in which the schema `benchmark` may be made and dropped."
    )
    parser.add_argument("--orders", type=int, default=3, help="How many orders the ten parts are loaded in.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.rows:
            measure(options.rows, options.splink, options.postgres, Path(scratch))
        if options.orders:
            in_ten_parts(Path(scratch), options.orders)
    sys.exit(options.rows == JUDGED_SIZE and bool(missed))
