"""A list's records and entities as a job's `Result`, so that every table of a job can be made of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Row

from linkwright.core.pairs import Pairs
from linkwright.core.scope import SOURCE_NAMES
from linkwright.core.scores import SURE_FROM, Scores
from linkwright.decide.classify import Decided
from linkwright.decide.thresholds import Bands
from linkwright.evaluate.costs import LINK, REVIEW
from linkwright.lists.decisions import Decisions
from linkwright.lists.grouping import pairs_within
from linkwright.lists.records import Records
from linkwright.lists.state import State
from linkwright.merge.distinct_values import SEPARATOR
from linkwright.models.mixture.fitted import row_statistics
from linkwright.results.result import Result
from linkwright.sources.edits import Edit
from linkwright.sources.fingerprints import content_order
from linkwright.tables.cells import TEXT, as_text, text, whole

_MAX_PAIRS_PER_RECORD = 30  # In a larger entity, each record is paired with only so many others.
_SOURCE_COLUMNS = ("source", "source_a", "source_b", "keep_source", "merge_source")
# Their columns are the user's own.
_USERS_TABLES = ("merged", "sources", "mailing", "attached", "unmatched", "original_", "unsuppressed")


@dataclass(frozen=True)
class ListResult(Result):
    """Its pairs are those within entities, and the doubtful ones. Its sources are a, b, c and so on."""

    source_names: tuple[str, ...] = ()
    permanent_ids: pa.Array = field(default_factory=lambda: pa.array([], TEXT))

    @cached_property
    def entity_ids(self) -> pa.Array:
        return self.permanent_ids

    @cached_property
    def counted_rows(self) -> None:
        """A list adds its totals up afresh from its records, so it needs no note of what is in them."""

    def with_source_names(self, name: str, table: pa.Table) -> pa.Table:
        """Return one of its tables with the sources' own names in place of their letters."""
        letters, names = pa.array(SOURCE_NAMES, TEXT), pa.array(self.source_names, TEXT)
        for at, column in enumerate(table.column_names):
            if name == "sources" and at:
                table = table.set_column(at, column, self._with_named_rows(whole(table[column])))
            if column in _SOURCE_COLUMNS and not name.startswith(_USERS_TABLES):
                written = as_text(table[column])
                named = names.take(pc.index_in(written, letters[: len(names)]))
                table = table.set_column(at, column, pc.coalesce(named, written))
        return table

    def _with_named_rows(self, cells: pa.Array) -> pa.Array:
        """Return cells that name rows, as in `a:17 | b:4`, with the sources' names."""
        lists = pc.split_pattern(cells, SEPARATOR)
        starts = pa.array([f"{letter}:" for letter in SOURCE_NAMES[: len(self.source_names)]], TEXT)
        source = pc.index_in(pc.utf8_slice_codeunits(lists.values, 0, 2), starts)
        names, ids = pa.array(self.source_names, TEXT).take(source), pc.utf8_slice_codeunits(lists.values, 2)
        named = pc.coalesce(pc.binary_join_element_wise(names, ids, text(":")), lists.values)
        return pc.binary_join(pa.ListArray.from_arrays(lists.offsets, named), text(SEPARATOR))


def result_of(
    state: State,
    records: Records,
    decisions: Decisions,
    edits: Iterable[Edit],
    doubts: Sequence[Row[Any]] = (),
) -> ListResult:
    """Return the result for some whole entities, whose records are `in_order`."""
    settings, model = state.settings, state.model
    inputs = replace(decisions.added_to(records.inputs(settings), records, settings), edits=tuple(edits))
    entities = records.column("entity").dictionary_encode()
    entity = entities.indices.to_numpy()
    within = pairs_within(entity, np.flatnonzero(np.bincount(entity)[entity] > 1), _MAX_PAIRS_PER_RECORD)
    one, other, doubted = (np.array([row[at] for row in doubts]) for at in range(3))
    one, other = records.rows_of(one.astype(np.int64)), records.rows_of(other.astype(np.int64))
    pairs = within | Pairs.of(one, other)

    scorer = model.scorer(records.column("standard"))
    outcomes = scorer.comparer.outcomes(pairs.left, pairs.right)
    probability = 1 - 1 / (1 + scorer.model.pair_odds(outcomes, pairs.left, pairs.right, scorer.bins))
    is_link = entity[pairs.left] == entity[pairs.right]
    score = np.maximum(probability, model.level or 0)
    score[pairs.places(one, other)] = doubted
    scores = Scores(
        left=pairs.left,
        right=pairs.right,
        score=score,
        probability=probability,
        outcomes=scorer.comparer.in_words(outcomes, settings.spec.columns),
        histogram=None,
        kept_from=model.review_from or 0,
        level=model.level,
        comparisons=len(pairs),
        model=model.fitted.described,
        unique=settings.unique,
        prepared=row_statistics(scorer, np.arange(len(records))),
    )
    reviews = inputs.reviews
    review = np.append(reviews.holding, np.int32(-1))[reviews.pairs.places(pairs.left, pairs.right)]
    keys = records.contents
    decided = Decided(
        left=pairs.left,
        right=pairs.right,
        score=score,
        decision=np.where(is_link, LINK, REVIEW).astype(np.int8),
        review=review,
        bridging=np.zeros(len(pairs), bool),
        confirmed=inputs.same.contains(pairs.left, pairs.right),
        questions=np.empty(0, np.int64),
        entity=entity,
        keys=keys,
        rank=content_order(keys, inputs, settings.spec),
    )
    bands = Bands(True, model.level, "model", model.review_from, SURE_FROM)
    names = tuple(settings.names)
    return ListResult(inputs, settings.spec, scores, bands, decided, {}, names, entities.dictionary)


def as_edits(lines: Iterable[Row[Any]], redirects: dict[str, str | None]) -> list[Edit]:
    """Return stored edits, oldest first, each under the id that its entity has now."""
    return [
        Edit(entity_id=entity_id, column=line.column, value=line.value, by=line.by, at=line.at)
        for line in sorted(lines, key=lambda line: line.revision)
        if (entity_id := redirects.get(line.entity, line.entity))
    ]
