"""Why two rows ended up in different entities, under any method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from datasets.services import store
from jobs.models import Job
from jobs.results.charts import cut_off, score_noun
from jobs.results.inputs import rows_only
from jobs.results.lines import lines_where, take_lines
from jobs.results.pairs import Pair, lines_with
from linkwright import pipeline
from linkwright.compare.by_metric import OUTCOMES, comparison_vectors
from linkwright.core.pairs import Pairs
from linkwright.core.wording import counted, percent
from linkwright.rules.conditions import Rules
from linkwright.sources.inputs import Inputs
from linkwright.tables.slices import take_rows
from linkwright.tables.table import Table

_CONTEXT_ROWS = 300  # Rows beside the two, from which a metric that weighs words tells how rare they are.


class Recompared:
    """Any two rows, as the job's metrics and rules see them. The result lists only pairs that scored well."""

    def __init__(self, job: Job, pair: Pair) -> None:
        self.job, self.spec, self.pair = job, job.resolved_spec, pair

    @cached_property
    def _loaded(self) -> tuple[Inputs, Pairs]:
        tables: list[Table] = []
        places, start = [], 0
        for dataset in self.job.sources:
            own = [row.number - start for row in (self.pair.left, self.pair.right)]
            own = [number for number in own if 0 <= number < dataset.rows]
            rows = sorted({*own, *range(min(dataset.rows, _CONTEXT_ROWS))})
            places += [sum(map(len, tables)) + rows.index(number) for number in own]
            with store.open_rows(dataset) as file:
                tables.append(Table(dataset.name, take_rows(file, rows)))
            start += dataset.rows
        inputs = pipeline.load(rows_only(self.spec), *tables)
        return inputs, Pairs.of(np.array(places[:1]), np.array(places[1:]))

    @property
    def outcomes(self) -> list[str]:
        """For a method that uses metrics: how each column compares."""
        inputs, two = self._loaded
        return [OUTCOMES[at] for at in comparison_vectors(inputs, self.spec, two.left, two.right).outcomes[0]]

    @property
    def in_scope(self) -> bool:
        inputs, two = self._loaded
        return bool(inputs.scope.contains(two.left, two.right)[0])

    @property
    def is_never_linked(self) -> bool:
        inputs, two = self._loaded
        return bool(Rules.read(inputs, self.spec, self.spec.never_link).met(two)[0])


@dataclass(frozen=True)
class Cause:
    text: str
    entity: int | None = None  # One that the user may want to look at, by its line in `members`.


def why_apart(two: Recompared, entities: list[int], score: float | None) -> Cause:
    """The first cause that applies. `score` is the result's or, failing that, the pair's by itself."""
    job, pair = two.job, two.pair
    members = [line["rows"] for line in take_lines(job, "members", entities, ["rows"])]
    if ruling := _reviewers_objection(job, members):
        return Cause(ruling)
    if not two.in_scope:
        return Cause(
            f"Both rows are in {pair.left.dataset}, and this job doesn’t look for duplicates within it."
        )
    if two.is_never_linked:
        return Cause(f"A never-link rule holds for them: {two.spec.never_link}.")
    if (level := cut_off(job)) is None:
        return Cause("This job links nothing. Its overview says why.")
    cut = f"the cut-off of {percent(job.summary['level'])}"
    if score is None:
        every_pair = not (job.summary["probabilities"] or two.spec.blocking)
        return Cause(f"They scored below {cut}{'' if every_pair else ', or were never compared'}.")
    if score < level:
        waiting = " The pair is waiting for review." if pair.decision == "review" else ""
        return Cause(f"Their {score_noun(job)} is below {cut}.{waiting}")
    return _cause_above_cut_off(job, pair, entities, members)


def _reviewers_objection(job: Job, members: list[list[int]]) -> str | None:
    """A reviewer's "different" between any two rows holds between their whole entities."""
    everyone, one = members[0] + members[1], set(members[0])
    said = take_lines(job, "decisions", lines_where(job, "decisions", {"#a": everyone, "#b": everyone}))
    latest = {frozenset((line["#a"], line["#b"])): line for line in said}
    for rows, line in latest.items():
        if line["verdict"] == "different" and len(rows & one) == 1:
            return (
                f"{line['reviewed_by'] or 'A reviewer'} decided that {line['id_a']} and {line['id_b']} are "
                "different, which keeps their groups apart."
            )
    return None


def _cause_above_cut_off(job: Job, pair: Pair, entities: list[int], members: list[list[int]]) -> Cause:
    """For a pair that reaches the cut-off."""
    rows = (pair.left, pair.right)
    for row, other, entity, own in zip(rows, rows[::-1], entities, members, strict=True):
        if len(own) > 1:
            return Cause(
                f"{row.id} is already in a group with {counted(len(own) - 1, 'other row')}. Either that "
                f"fits it better, or {other.id} doesn’t fit the group as a whole.",
                entity,
            )
    if pair.decision == "review":
        return Cause("One of them fits several rows about as well, so the pair is waiting for review.")
    if lines_with(job, [row.number for row in rows]):
        return Cause("Other rows fit them as well or better. Search the pairs for either id to see those.")
    picker = "none of your passes" if job.resolved_spec.blocking else "the search for likely pairs never"
    return Cause(f"No other row competes for them, so most likely {picker} picked this pair to compare.")
