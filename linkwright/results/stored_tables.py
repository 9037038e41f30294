"""A result as files that pages can read slices of. `results.downloads` makes downloads of those.

Rows are numbered through all the files in turn, from 0. Columns named `#…` serve the pages, and no
download has them. The download `linked` is the lines of `links` whose decision is "link".
Each table is `NAME.parquet`:

links        Linked pairs, pairs to review, and pairs that a reviewer ruled out, best first. `links.csv`'s
             columns, then `#left` and `#right` (row numbers) and `#entity` (the left row's).
entities     One line per input row, in row order: `source`, `id`, `entity_id`, then `#entity` (its line in
             `merged`, `sources` and `members`) and `#key` (its fingerprint).
merged       One line per entity, in the order of their first rows.
members      Line for line with `merged`: `entity_id`, `entity`, `size`, `weakest` (the score of its weakest
             link, null for a single row) and `rows` (a list of row numbers).
largest      The `members` of two rows or more, largest first.
shakiest     The same, weakest link first.
stats        `stats.csv`.
estimates    For probabilities only: the columns that `stats` has with truth, estimated without it.
queue        Pairs that need a look, most useful first, and
sample       the random sample that checks accuracy. Both have the columns of `links`, and lose a pair once it
             is answered.
questions    The same doubts by group, after the suspect entities: a pair's columns, and then those of
             `review.questions.Questions`.
suggestions  Entries for a vocabulary that the decisions speak for.
decisions    The reviewers' decisions, oldest first, to export or to give to an update. `#a` and `#b` are
             their rows, or -1 for one that this job lacks.
sources      Line for line with `merged`: the row that each cell came from.
lost         Each value that is not in `merged`: `entity_id`, `column`, `kept`, `lost`, `source`, `id`, then
             `#entity`.
unmatched_a  The rows of A with no partner. There is one for each file: `unmatched_b` and so on.
attached     For two files: A with B's columns attached.
link_rates   Who gets linked: a line for each group of rows by each column. See `results.link_rates`.
draws        For Bayesian matching: `draw`, `id_a` and `id_b`, with a line for each link of each draw.
prepared     Where the model has them: each row's standardised values, to explain any two rows.
changes      For an update only: what was added, matched, changed, merged, held for review or left unseen,
             and where a new row differs, in the order of `row_tables.CHANGES`. `#row` is a line's row.

The `EXTRA_TABLES` of `results.downloads` are stored only if the job asks for them.

`summary.json` (see `results.summary`) lists the tables with their line counts, and `output.log` says what
the job did, in words.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.core.partitions import shared_through
from linkwright.progress import SILENT, Progress
from linkwright.results.log import log_text
from linkwright.results.result import Result
from linkwright.results.schedule import for_each_table
from linkwright.sources.decisions import RowName, key_text
from linkwright.tables.write import write_parquet


def save(result: Result, folder: Path, progress: Progress = SILENT) -> list[Path]:
    """Write every file above into an existing folder, and return their paths."""
    progress.advance(0, "Saving the result")
    lines = {}
    for name, count, content in write_tables(result, folder, progress):
        lines[name] = count
        if not (path := folder / f"{name}.parquet").exists():  # Another worker wrote it.
            path.write_bytes(content.data)
    with shared_through(None):  # What is left to work out depends on which tables this worker built.
        summary = result.summary | {"tables": {name: lines[name] for name in result.table_names}}
    progress.advance(1, "Saving the result")
    return [*(folder / f"{name}.parquet" for name in result.table_names), *save_summary(summary, folder)]


def write_tables(
    result: Result, folder: Path, progress: Progress = SILENT
) -> Iterator[tuple[str, int, np.ndarray]]:
    """Build and write each table as a partition. Yield its name, its line count and its file's bytes."""

    def write(name: str) -> tuple[str, int, np.ndarray]:
        table, path = result.table(name), folder / f"{name}.parquet"
        write_parquet(table, path)
        return name, len(table), np.asarray(np.memmap(path, mode="r"))

    def report(done: float) -> None:
        progress.advance(0.3 + 0.6 * done, "Saving the result")

    return for_each_table(result, result.table_names, write, report)


def save_summary(summary: dict[str, Any], folder: Path) -> list[Path]:
    (folder / "summary.json").write_text(json.dumps(summary, indent=1, ensure_ascii=False), encoding="utf-8")
    (folder / "output.log").write_text(log_text(summary), encoding="utf-8")
    return [folder / "summary.json", folder / "output.log"]


def row_names(entities: pa.Table) -> list[RowName]:
    """Return how a `Decision` names the rows on these lines of the stored `entities`."""
    return [
        RowName(key=key_text(row["#key"]), source=row["source"], id=row["id"]) for row in entities.to_pylist()
    ]
