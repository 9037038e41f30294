"""Pairs of rows, and the decisions about them, ready to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest
from typing import Any

import numpy as np
from django.utils.safestring import SafeString

from core.errors import NotFound
from datasets.services.preview import MAX_FOUND
from jobs.models import Job
from jobs.results.lines import line_count, lines_where, live_lines, take_lines, whole_column
from jobs.results.rows import Row, Rows

_BEFORE_OUTCOMES = 6  # links.csv's columns from id_a to source_b.
_MAX_SHOWN_LENGTH = 2000  # Characters of a value that are shown when a pair has the page to itself.


@dataclass(frozen=True)
class Pair:
    left: Row
    right: Row
    score: float | None = None  # None: the result doesn't list this pair, or the model never scored it.
    decision: str = "no link"
    outcomes: Sequence[str | None] = ()  # How each compared column compared, in words.
    reviewed: tuple[str, datetime] | None = None  # Who answered for it, and when.
    probability: float | None = None  # From these two rows alone. Results stored by 0.1.0 lack it.

    @property
    def sides(self) -> list[tuple[Row, list[SafeString]]]:
        return [(self.left, self.left.against(self.right)), (self.right, self.right.against(self.left))]

    def by_column(self, job: Job, outcomes: Sequence[str | None] = ()) -> dict[str, Any]:
        """What jobs/result/sides.html shows. The truth column stays out, as it would give the answer away."""
        left, right, spec = self.left, self.right, job.resolved_spec
        cells = left.against(right, _MAX_SHOWN_LENGTH), right.against(left, _MAX_SHOWN_LENGTH)
        return {
            "pair": self,
            "has_outcomes": bool(outcomes),
            "lines": list(zip_longest(spec.columns, *cells, outcomes)),
            "rest": [
                (name, left.rest.get(name), right.rest.get(name))
                for name in left.rest | right.rest
                if name != spec.truth_column and (left.rest.get(name) or right.rest.get(name))
            ],
        }


def pairs_at(job: Job, table: str, lines: Sequence[int]) -> list[Pair]:
    """From `links`, or another table with its columns."""
    rows, found = Rows(job), take_lines(job, table, lines)
    taken = rows.take(line[side] for line in found for side in ("#left", "#right"))
    return [
        Pair(
            taken[line["#left"]],
            taken[line["#right"]],
            line["score"],
            line["decision"],
            list(line.values())[_BEFORE_OUTCOMES:][: len(rows.columns)],
            (line["reviewed_by"], datetime.fromisoformat(at)) if (at := line.get("reviewed_at")) else None,
            line.get("probability"),
        )
        for line in found
    ]


def pairs_in_order(job: Job) -> range | np.ndarray:
    """The lines of `links`, best first."""
    lines = live_lines(job, "links")
    if len(lines) == line_count(job, "links") == job.summary["tables"]["links"]:
        return lines
    lines = np.asarray(lines, int)
    scores = whole_column(job, "links", "score").to_numpy(zero_copy_only=False)
    return lines[np.argsort(-scores[lines], kind="stable")]


def pair_of(job: Job, one: int, other: int) -> Pair:
    """Any two different rows, with what the result says of them."""
    left, right = sorted([one, other])
    if left == right or right >= Rows(job).count:
        raise NotFound("Give the numbers of two different rows of this job, from 0.")
    if listed := lines_where(job, "links", {"#left": [left], "#right": [right]}):
        return pairs_at(job, "links", listed)[0]
    taken = Rows(job).take([left, right])
    return Pair(taken[left], taken[right])


def lines_with(job: Job, rows: Sequence[int]) -> list[int]:
    """The lines of `links` in which any of these rows takes part."""
    return lines_where(job, "links", {"#left": rows, "#right": rows}, either=True)


def find_pairs(job: Job, text: str) -> tuple[list[int], bool]:
    """Return the lines of `links` with a row that a search finds, and whether it stopped at its limit."""
    found = Rows(job).find(text, MAX_FOUND)
    return lines_with(job, found), len(found) == MAX_FOUND


@dataclass(frozen=True)
class ShownDecision:
    verdict: str
    by: str
    at: datetime
    ids: tuple[str, str]  # As they were when the decision was made.
    pair: Pair | None  # None: the job lacks one of the rows, or both are now one row of its master list.
    note: str | None


def decisions_at(job: Job, lines: Sequence[int]) -> list[ShownDecision]:
    found = take_lines(job, "decisions", lines)
    rows = Rows(job).take(line[side] for line in found for side in ("#a", "#b"))
    shown = []
    for line in found:
        one, other = rows.get(line["#a"]), rows.get(line["#b"])
        pair = Pair(one, other) if one and other and one is not other else None
        at, ids = datetime.fromisoformat(line["reviewed_at"]), (line["id_a"], line["id_b"])
        shown.append(ShownDecision(line["verdict"], line["reviewed_by"], at, ids, pair, line.get("note")))
    return shown
