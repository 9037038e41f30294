"""The stored link rates, column by column, and the gaps between groups that are worth pointing out."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from jobs.models import Job
from jobs.results.lines import line_count, take_lines
from linkwright.core.scope import SOURCE_NAMES
from linkwright.evaluate.proportions import exact_interval, homogeneity

# Chance must not explain a gap, however many columns are looked at, and it must be this wide to matter.
_MAX_P_VALUE, _MIN_GAP = 0.001, 0.05
# Each measure's words, and the column that counts what it is a share of.
_MEASURES = {
    "link_rate": ("Rows linked", "rows"),
    "doubtful_share": ("Doubtful links", "linked"),
    "precision": ("Links that are right", "checked"),
}


class Gap(NamedTuple):
    measure: str
    lowest: float
    lowest_group: str
    highest: float
    highest_group: str


@dataclass(frozen=True)
class Grouping:
    """One column's lines of the table `link_rates`."""

    key: str  # As in "a:ethnicity".
    name: str
    file: str
    lines: list[dict[str, Any]]

    @cached_property
    def gaps(self) -> list[Gap]:
        found = []
        for measure, (words, out_of) in _MEASURES.items():
            lines = [line for line in self.lines if line[measure] is not None and line[out_of]]
            shares, counts = (np.array([line[name] for line in lines]) for name in (measure, out_of))
            if len(lines) < 2 or homogeneity(shares * counts, counts) >= _MAX_P_VALUE:
                continue
            # A tiny group's share may be extreme by chance, so the ends are those that are surest.
            low, high = exact_interval(shares * counts, counts)
            first, last = lines[high.argmin()], lines[low.argmax()]
            if low.max() > high.min() and last[measure] - first[measure] >= _MIN_GAP:
                found.append(Gap(words, first[measure], first["group"], last[measure], last["group"]))
        return found


def groupings_of(job: Job) -> list[Grouping]:
    """A result that an earlier release stored has none."""
    if not job.summary["tables"].get("link_rates"):
        return []
    files = {name: each["name"] for name, each in zip(SOURCE_NAMES, job.summary["inputs"], strict=False)}
    lines = take_lines(job, "link_rates", range(line_count(job, "link_rates")))
    return [
        Grouping(f"{source}:{column}", column, files[source], list(own))
        for (source, column), own in groupby(lines, lambda line: (line["source"], line["column"]))
    ]
