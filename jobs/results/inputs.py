"""A job's datasets, loaded whole as the engine takes them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from datasets.models import Dataset
from datasets.services import store
from jobs.models import Job
from linkwright import pipeline
from linkwright.sources.decisions import Decision
from linkwright.sources.edits import Edit
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.tables.table import Table


@dataclass(frozen=True)
class JobSnapshot:
    """Everything that a job's result depends on, as it was read from the database at one time."""

    spec: Spec
    sources: Sequence[Dataset]
    truth: Dataset | None = None
    decisions: Sequence[Decision] = ()
    edits: Sequence[Edit] = ()
    suppression: Sequence[Dataset] = ()

    @classmethod
    def of(cls, job: Job, spec: Spec) -> "JobSnapshot":
        """Read it after the job's row, so that a result never claims a newer revision than it holds."""
        return cls(
            spec,
            job.sources,
            job.truth,
            [decision.answer for decision in job.decisions.all()],
            [each.edit for each in job.edits.all()],
            list(job.suppression_lists.order_by("created")),
        )

    def as_text(self) -> str:
        """Return a text that two snapshots of one job share only if they give the same result."""
        settings = [each.model_dump_json() for each in (self.spec, *self.decisions, *self.edits)]
        return json.dumps([*settings, *(str(each.pk) for each in self.suppression)])

    def load(self, tables: Sequence[Table] = ()) -> Inputs:
        """Load every row, unless the `tables` are at hand. A page can afford that only for small datasets."""
        return pipeline.load(
            self.spec,
            *(tables or map(store.load, self.sources)),
            truth=store.load(self.truth) if self.truth else None,
            decisions=self.decisions,
            edits=self.edits,
            suppression=[store.load(each) for each in self.suppression],
        )


def rows_only(spec: Spec) -> Spec:
    """Return a spec with only the settings that say which pairs of rows the job is about."""
    return Spec(
        kind=spec.kind, merge_master=spec.merge_master, unique=spec.unique, has_duplicates=spec.has_duplicates
    )


def without_method(spec: Spec) -> Spec:
    """Return what a spec says about its rows and columns, with every setting of the method at its default."""
    # A column's own metric belongs to the method that it was chosen for.
    columns = dict.fromkeys(column.replace(metric=None) for column in spec.columns)
    naming = {name: getattr(spec, name) for name in ("id_a", "id_b", "more_ids", "truth_column")}
    return rows_only(spec).replace(**naming, columns=list(columns))
