"""A result's questions about two groups of rows, ready to show, and the patterns that they fall into."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow.parquet as pq
from django.utils.safestring import SafeString
from rapidfuzz import fuzz

from jobs.models import Job
from jobs.results.differences import marked
from jobs.results.files import open_result
from jobs.results.lines import live_count, take_lines
from jobs.results.pairs import Pair, pairs_at
from jobs.results.rows import Row, Rows
from linkwright.review.questions import patterns_in
from linkwright.review.suspects import VERY_LARGE
from linkwright.sources.decisions import APART, WEAK_LINK

MAX_VALUES = 6  # Of one column on one side, the commonest first.


@dataclass(frozen=True)
class Values:
    """What one side holds in one column."""

    shown: list[tuple[SafeString | str, int]]  # Each with the number of rows that hold it.
    more: int


@dataclass(frozen=True)
class Question:
    pair: Pair  # The one that stands for it.
    sides: tuple[list[Row], list[Row]]  # Each starts with that pair's row.
    sizes: tuple[int, int]  # A very large side lists only some of its rows.
    asked: str = APART
    pattern: str = ""
    pairs: int = 1
    alike: int = 1  # The questions with its pattern.

    @classmethod
    def about(cls, pair: Pair) -> "Question":
        return cls(pair, ([pair.left], [pair.right]), (1, 1))

    @property
    def warning(self) -> str:
        return suspicion(self.asked, sum(self.sizes))

    @property
    def headed_sides(self) -> list[tuple[list[Row], int]]:
        return list(zip(self.sides, self.sizes, strict=True))

    def lines(self, job: Job) -> list[tuple[str, bool, list[Values]]]:
        """Return each column's name, whether it was compared, and what both sides hold in it."""
        spec, (one, other) = job.resolved_spec, self.sides
        lines = [
            (column.label, True, [_compared(one, other, at), _compared(other, one, at)])
            for at, column in enumerate(spec.columns)
        ]
        for name in dict.fromkeys(name for row in one + other for name, cell in row.rest.items() if cell):
            if name != spec.truth_column:  # It would give the answer away.
                values = [_counted(row.rest.get(name, "")[:300] for row in rows) for rows in self.sides]
                lines.append((name, False, values))
        return lines


def question_table(job: Job) -> str:
    """A result that release 0.1.0 stored has only its pairs, until its first change."""
    return "questions" if "questions" in job.summary["tables"] else "queue"


def question_count(job: Job) -> int:
    return live_count(job, question_table(job))


def questions_at(job: Job, table: str, lines: Sequence[int]) -> list[Question]:
    """From `questions`, or from a table of pairs, each of which is then a question of its own."""
    pairs = pairs_at(job, table, lines)
    if table != "questions":
        return list(map(Question.about, pairs))
    found = take_lines(job, table, lines)
    rows = Rows(job).take(row for line in found for row in line["#rows_a"] + line["#rows_b"])
    return [
        Question(
            pair,
            ([rows[row] for row in line["#rows_a"]], [rows[row] for row in line["#rows_b"]]),
            (line["#size_a"], line["#size_b"]),
            *(line[name] for name in ("#asked", "#pattern", "#pairs", "#alike")),
        )
        for pair, line in zip(pairs, found, strict=True)
    ]


def patterns_of(job: Job) -> list[dict[str, Any]]:
    """Return each `pattern` with the `lines` of its questions and their `pairs`, the commonest first."""
    if question_table(job) != "questions":
        return []
    with open_result(job, "questions.parquet") as file:
        return patterns_in(pq.ParquetFile(file).read(["#pattern", "#pairs"]))


def suspicion(asked: str, rows: int) -> str:
    """Return why a group of so many rows is suspect, or "" if the question is about something else."""
    if asked in (APART, WEAK_LINK):
        return ""
    if asked == VERY_LARGE:
        return f"These are one group of {rows:,} rows, cut at its weakest link. “Different” splits it."
    return f"These are one group, but it holds {asked}. “Different” splits it."


def compared_values(own: Sequence[str], others: Sequence[str], agreeing: Collection[str] = ()) -> Values:
    """Mark in each of one side's values what the other side's nearest lacks, unless it is `agreeing`."""
    found, theirs = _counted(own), sorted(set(others) - {""})

    def against(value: str) -> str:
        if value in agreeing:
            return value
        return max(theirs, key=lambda other: fuzz.ratio(value.lower(), other.lower()), default="")

    return Values([(marked(value, against(value)), count) for value, count in found.shown], found.more)


def _counted(cells: Iterable[str]) -> Values:
    counts = Counter(filter(None, cells))
    return Values(list(counts.most_common(MAX_VALUES)), max(len(counts) - MAX_VALUES, 0))


def _compared(own: list[Row], others: list[Row], at: int) -> Values:
    meant = {row.meant[at] for row in others} - {""}
    agreeing = {row.compared[at] for row in own if row.meant[at] in meant}
    return compared_values([row.compared[at] for row in own], [row.compared[at] for row in others], agreeing)
