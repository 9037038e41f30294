"""A finished job in memory. Each table is built when it is first asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.core.hashing import mixed
from linkwright.core.pairs import NO_PAIRS, Pairs, pair_keys
from linkwright.core.scores import Scores
from linkwright.decide.classify import Decided, decide
from linkwright.decide.entity_ids import entity_ids
from linkwright.decide.thresholds import Bands, match_probabilities
from linkwright.errors import InputError
from linkwright.evaluate.costs import LINK
from linkwright.evaluate.stats import probability_grid
from linkwright.merge.columns import MergedColumn, merged_columns
from linkwright.merge.counted_rows import CountedRows
from linkwright.merge.survivorship import FilledColumn, merge
from linkwright.models.mixture.fitted import FittedPipeline
from linkwright.outputs.edits import are_in_totals, edited, edited_entities
from linkwright.outputs.entities import Entities
from linkwright.outputs.tables import Outputs
from linkwright.results import row_tables
from linkwright.results.builders import table_builders
from linkwright.results.downloads import EXTRA_TABLES, asked_tables
from linkwright.review.sample import Sample, draw
from linkwright.schema.schema import Schema
from linkwright.sources.decisions import NO_REVIEWS, Decision, RowName, key_text
from linkwright.sources.edits import Edit
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.update.holdings import holds_new_file


@dataclass(frozen=True)
class Result:
    """A job's scores with its cut-offs applied, and all that is derived from those."""

    inputs: Inputs
    spec: Spec
    scores: Scores
    bands: Bands
    decided: Decided
    timings: dict[str, float]
    _tables: dict[str, pa.Table] = field(default_factory=dict, init=False, repr=False)

    @property
    def table_names(self) -> list[str]:
        """The tables that this job has by default, and the extra ones that it has asked for."""
        asked = asked_tables(self.inputs, self.spec.outputs)
        return [name for name in self._builders if name not in EXTRA_TABLES or name in asked]

    def table(self, name: str) -> pa.Table:
        if name not in self._builders:
            raise InputError(f"This {self.spec.kind} job has no table {name!r}.")
        if name not in self._tables:
            self._tables[name] = self._builders[name]()
        return self._tables[name]

    @cached_property
    def summary(self) -> dict[str, Any]:
        from linkwright.results.summary import summarise  # It imports this module.

        return summarise(self)

    @cached_property
    def entity_ids(self) -> pa.Array:
        return entity_ids(self.inputs, self.spec, self.decided)

    @cached_property
    def merged_columns(self) -> list[MergedColumn]:
        return merged_columns(self.inputs, self.spec)

    @cached_property
    def unmatched(self) -> np.ndarray:
        return row_tables.unmatched(self.inputs, self.decided)

    @cached_property
    def grid(self) -> np.ndarray | None:
        """The cut-offs that the stats table lists. Without probabilities, it lists the levels that occur."""
        return probability_grid(self.scores, self.bands.level) if self.bands.probabilities else None

    @cached_property
    def sample(self) -> Sample:
        """The pairs that check accuracy. They are drawn as if nobody had answered, so that they stay."""
        decided, scores = self.decided, self.scores
        if self.inputs.reviews.decisions:
            unreviewed = replace(self.inputs, reviews=NO_REVIEWS, same=NO_PAIRS, different=NO_PAIRS)
            decided = decide(unreviewed, self.spec, scores, self.bands)
        rank = decided.rank if scores.sample_rank is None else scores.sample_rank
        random_keys = mixed(pair_keys(rank[scores.left], rank[scores.right]).view(np.uint64))
        return draw(scores.score, decided.decision == LINK, random_keys)

    @cached_property
    def sample_answers(self) -> dict[int, str]:
        """The verdicts given to the sample, by their pairs' positions."""
        reviews = self.inputs.reviews
        positions = Pairs(self.scores.left, self.scores.right).places(*reviews.rows.T)
        return {
            pair: decision.verdict
            for pair, decision in zip(positions.tolist(), reviews.decisions, strict=True)
            if pair >= 0 and decision.reason == "sample"
        }

    @cached_property
    def decisions(self) -> list[Decision]:
        """Every decision given, with its rows' entities brought up to date for the next update."""

        def current(name: RowName, row: int) -> RowName:
            return name if row < 0 else name.replace(entity=self.entity_ids[self.decided.entity[row]].as_py())

        reviews = self.inputs.reviews
        return [
            decision.replace(a=current(decision.a, one), b=current(decision.b, other))
            for decision, (one, other) in zip(reviews.decisions, reviews.rows.tolist(), strict=True)
        ]

    def names(self, rows: Sequence[int]) -> list[RowName]:
        """Return how decisions name these rows."""
        scope, ids, keys = self.inputs.scope, self.inputs.ids, self.decided.keys
        return [
            RowName(key=key_text(keys[row]), source=scope.names[scope.source[row]], id=ids[row].as_py())
            for row in rows
        ]

    def members(self, row: int) -> list[int]:
        """Return all the rows of this row's entity."""
        return np.flatnonzero(self.decided.entity == self.decided.entity[row]).tolist()

    def decided_pairs(self) -> tuple[Pairs, Pairs]:
        return self.inputs.same, self.inputs.different

    @cached_property
    def fitted(self) -> FittedPipeline:
        """The pipeline that this job fitted, which scores any pair of records."""
        if self.scores.prepared is None:
            raise InputError("Only a job with the automatic method can score new pairs.")
        return FittedPipeline.of(
            self.scores.model, self.inputs, Schema(self.spec.columns), self.scores.prepared
        )

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Each pair's probability of being a match, with a reviewer taken to be right."""
        inputs, decided = self.inputs, self.decided
        probability = np.nan_to_num(decided.score)
        if not self.bands.probabilities and len(self.scores.score):
            probability = np.interp(probability, *match_probabilities(inputs, self.scores))
        probability[decided.confirmed] = 1
        probability[inputs.different.contains(decided.left, decided.right)] = 0
        return probability

    @cached_property
    def counted_rows(self) -> CountedRows | None:
        return CountedRows.of(self.inputs, self.spec, self.merged_columns)

    @cached_property
    def sent_again(self) -> np.ndarray:
        """The new rows of an update that the master's totals hold already."""
        if self.counted_rows is None:
            return np.empty(0, np.int64)
        if holds_new_file(self.inputs, self.spec):
            return np.flatnonzero(self.inputs.scope.source == 1)
        return self.counted_rows.sent_again(self.decided.entity)

    @cached_property
    def filled(self) -> list[FilledColumn]:
        held = holds_new_file(self.inputs, self.spec)
        filled = merge(self.inputs, self.decided, self.merged_columns, self.sent_again, held=held)
        return edited(filled, *self.edits_to_make) if self.inputs.edits else filled

    @cached_property
    def edits_to_make(self) -> tuple[list[Edit], np.ndarray]:
        """The hand edits that the rows don't hold already, and the entity of each."""
        own_keys = np.delete(self.decided.keys, self.sent_again)
        is_due = ~are_in_totals(self.inputs.edits, self.merged_columns, own_keys)
        return list(compress(self.inputs.edits, is_due)), self.edited_entities[is_due]

    @cached_property
    def edited_entities(self) -> np.ndarray:
        return edited_entities(self.inputs, self.spec, self.decided.entity, self.entity_ids)

    @cached_property
    def edits(self) -> list[Edit]:
        """Every hand edit given, with its entity brought up to date for the next update."""
        return [
            edit.replace(entity_id=self.entity_ids[entity].as_py()) if entity >= 0 else edit
            for edit, entity in zip(self.inputs.edits, self.edited_entities.tolist(), strict=True)
        ]

    @cached_property
    def outputs(self) -> Outputs:
        return Outputs(Entities(self.inputs, self.spec, self.decided, self.entity_ids, self.filled))

    @cached_property
    def _builders(self) -> dict[str, Callable[[], pa.Table]]:
        return table_builders(self)
