"""The decisions in a job's result with their rows, ready to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from jobs.models import Job
from jobs.results.lines import take_lines
from jobs.results.pairs import Pair
from jobs.results.rows import Rows


@dataclass(frozen=True)
class Recorded:
    verdict: str
    by: str
    at: datetime
    ids: tuple[str, str]  # As they were when the decision was made.
    pair: Pair | None  # None: the job lacks one of the rows, or both are now one row of its master list.
    note: str = ""


def decisions_at(job: Job, lines: Sequence[int]) -> list[Recorded]:
    found = take_lines(job, "decisions", lines)
    rows = Rows(job).take(line[side] for line in found for side in ("#a", "#b"))
    return [
        Recorded(
            line["verdict"],
            line["reviewed_by"],
            datetime.fromisoformat(line["reviewed_at"]),
            (line["id_a"], line["id_b"]),
            Pair(rows[line["#a"]], rows[line["#b"]])
            if len(rows.keys() & {line["#a"], line["#b"]}) == 2
            else None,
            line.get("note", ""),
        )
        for line in found
    ]
