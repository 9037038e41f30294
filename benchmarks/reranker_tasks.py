"""Labelled merges of things for the reranker to learn from, made from the sets and cases in a folder.

Each source gives several tasks, so that the network also sees lists that hardly overlap, lists of names alone,
and short lists.
"""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from linkwright.core.components import components

SETS = (
    "abt_buy amazon_google dblp_acm government_agencies japanese_firms us_hospitals web_addresses "
    "musicbrainz_20k chicago_sites cora patstat_nl"
)
CASES = (
    "acronyms address-only-list asian-company-forms chain-branches editions-and-volumes product-sizes "
    "product-variants subsidiaries volumes-of-one-work"
)
MAX_ROWS = 3000


@dataclass(frozen=True)
class Task:
    origin: str
    variant: str
    a: pd.DataFrame  # Each has the column `entity`, which is hidden from the job. -1 is unknown.
    b: pd.DataFrame


def tasks(shared: Path) -> Iterator[Task]:
    for folder in [shared / "data" / name for name in SETS.split()]:
        for task in _merges(folder):
            yield from _variants(task) if task.variant == "whole" else [_shortened(task, MAX_ROWS)]
    for folder in [shared / "cases" / name for name in CASES.split()]:
        for task in _merges(folder):
            yield replace(task, origin="cases")
            yield replace(_overlapping(task, 0.5), origin="cases", variant="half")


def _merges(folder: Path) -> Iterator[Task]:
    files = [pd.read_csv(path, dtype=str, keep_default_na=False) for path in sorted(folder.glob("[a-h].csv"))]
    if (folder / "truth.csv").exists():
        truth = pd.read_csv(folder / "truth.csv", dtype=str)[["id_a", "id_b"]].to_numpy()
    else:
        truth = np.array(json.loads((folder / "expect.json").read_text())["must_link"])
    rows = (
        pd.concat(files, keys=range(len(files)), names=["file", None])
        .reset_index(level=0)
        .reset_index(drop=True)
    )
    sides = (rows[rows.file == 0], rows[rows.file == 1]) if len(files) == 2 else (rows, rows)
    left, right = (
        pd.Series(side.index, side.id)[ids].to_numpy() for side, ids in zip(sides, truth.T, strict=True)
    )
    rows["entity"] = components(len(rows), left, right)
    if (folder / "labelled.csv").exists():
        rows.loc[(rows.file == 0) & ~rows.index.isin(left), "entity"] = -1

    def own(number: int) -> pd.DataFrame:
        return rows[rows.file == number][[*files[number].columns, "entity"]]

    if len(files) > 1:
        yield Task(folder.name, "whole", own(0), own(1))
        if len(files) > 3:
            yield Task(folder.name, "other files", own(2), own(3))
        return
    shuffled = own(0).sample(frac=1, random_state=1)
    is_single = shuffled.groupby("entity").entity.transform("size") == 1
    place = shuffled.groupby("entity").cumcount().where(~is_single, np.arange(len(shuffled)) % 2)
    yield Task(folder.name, "whole", shuffled[place == 0], shuffled[place == 1])
    yield Task(folder.name, "one to many", shuffled[place == 0], shuffled[place.between(1, 4)])


def _variants(task: Task) -> Iterator[Task]:
    yield task if len(task.a) < 2 * MAX_ROWS else _shortened(task, MAX_ROWS)
    task = _shortened(task, MAX_ROWS)
    yield replace(_overlapping(task, 0.4), variant="some overlap")
    yield replace(_overlapping(task, 0.04), variant="little overlap")
    if len(task.a) > 800:
        yield replace(_overlapping(_shortened(task, 300), 0.6), variant="short")
    for variant, share in (("few columns", 0.7), ("few columns, little overlap", 0.15)):
        a, b = (_with_few_columns(side) for side in (task.a, task.b))
        if a.shape != task.a.shape and task.origin != "web_addresses":
            yield replace(_overlapping(replace(task, a=a, b=b), share), variant=variant)


def _shortened(task: Task, rows: int) -> Task:
    """Keep whole entities, about so many rows of the shorter list."""
    share = rows / min(len(task.a), len(task.b))
    a, b = (side[_lots(side, "short") < share] for side in (task.a, task.b))
    return replace(task, a=a, b=b)


def _overlapping(task: Task, share: float) -> Task:
    """Keep this share of the matches. Of each other one, a single list keeps its rows."""
    both = set(task.a.entity) & set(task.b.entity)

    def kept(side: pd.DataFrame, is_a: bool) -> pd.DataFrame:
        return side[
            ~side.entity.isin(both) | (_lots(side, "overlap") < share) | ((_lots(side, "side") < 0.5) == is_a)
        ]

    return replace(task, a=kept(task.a, True), b=kept(task.b, False))


def _with_few_columns(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the first column that is a name or a title."""
    names = [name for name in rows if any(word in name.lower() for word in ("name", "title"))]
    return rows[["id", *names[:1], "entity"]]


def _lots(rows: pd.DataFrame, salt: str) -> pd.Series:
    return rows.entity.map(lambda entity: random.Random(f"{salt}{entity}").random())
