"""The pairs that one job links and another doesn't."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from jobs.models import Job
from jobs.results.files import open_result
from jobs.results.inputs import JobSnapshot
from linkwright.core.pairs import pair_keys
from linkwright.errors import InputError
from linkwright.sources.inputs import Inputs
from linkwright.tables.slices import read_batches


@dataclass(frozen=True)
class ExclusiveLinks:
    """What one of the two jobs links alone."""

    job: Job
    lines: np.ndarray  # In its `links`, best first.
    right: np.ndarray | None  # For each, whether the truth lists it as a match,
    unknown: np.ndarray | None  # or as unknown.

    def is_right(self, position: int) -> bool | None:
        """None if there is no truth, or it can't judge this link."""
        if self.right is None or self.unknown is None or self.unknown[position]:
            return None
        return bool(self.right[position])

    @property
    def unknown_count(self) -> int:
        return 0 if self.unknown is None else int(self.unknown.sum())

    @property
    def count(self) -> int:
        return len(self.lines)

    @property
    def right_count(self) -> int | None:
        return None if self.right is None else int(self.right.sum())


class Disagreement:
    def __init__(self, one: Job, other: Job) -> None:
        if not (one.is_complete and other.is_complete):
            raise InputError("Both jobs must be complete before their links can be compared.")
        if one.sources != other.sources:
            raise InputError("These jobs ran on different datasets, so they have no pairs in common.")
        self.jobs = (one, other)
        links = [_links(job) for job in self.jobs]
        self.sides = []
        for job, (lines, keys), (_, others) in zip(self.jobs, links, links[::-1], strict=True):
            alone = ~np.isin(keys, others, assume_unique=True)
            right = unknown = None
            if self._inputs is not None and self._inputs.truth is not None:
                right = np.isin(keys[alone], self._inputs.truth.keys)
                unknown = np.isin(keys[alone], self._inputs.unknown.keys)
            self.sides.append(ExclusiveLinks(job, lines[alone], right, unknown))
        self.shared = len(links[0][0]) - self.sides[0].count

    @cached_property
    def _inputs(self) -> Inputs | None:
        """Listing the truth takes all the rows, which a page can afford only for small datasets."""
        job = next((job for job in self.jobs if job.summary["accuracy"] and job.is_small), None)
        return JobSnapshot(job.resolved_spec, job.sources, job.truth).load() if job else None


def _links(job: Job) -> tuple[np.ndarray, np.ndarray]:
    """The lines of `links` that are linked, and their pairs' keys."""
    linked, keys = [], []
    with open_result(job, "links.parquet") as file:
        for piece in read_batches(file, ["decision", "#left", "#right"]):
            linked.append(pc.equal(piece["decision"], "link").to_numpy())
            keys.append(pair_keys(piece["#left"].to_numpy(), piece["#right"].to_numpy()))
    lines = np.flatnonzero(np.concatenate(linked))
    return lines, np.concatenate(keys)[lines]
