"""Lists of products, papers and the like, whose titles come in families.

A pair's own odds miss many of their links. A merge of two files finds those, since it also weighs each row's
rivals and how far its best partner leads them.
"""

import numpy as np
import pyarrow as pa

from linkwright import pipeline
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.scope import SOURCE_NAMES, Scope
from linkwright.lists.mapping import MIN_SAMPLE_ROWS
from linkwright.lists.records import Records
from linkwright.lists.state import State
from linkwright.progress import Progress
from linkwright.results.result import Result
from linkwright.rules.candidates import JobRules
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec

# New rows are worth a merge with the whole list once they are this share of it.
_MERGED_SHARE = 0.01
# A merge that links so many times as many rows shows that the list's clusters are families of look-alikes.
_OUTMATCHED = 1.25


def is_worth_merging(state: State, rows: int) -> bool:
    """Return whether the list is a catalogue, and so many new rows are enough to weigh rivals among."""
    is_catalogue = bool(state.settings.fit) and state.model.fitted.model.layout.is_about_titles
    return is_catalogue and has_enough_rivals(state, rows)


def has_enough_rivals(state: State, rows: int) -> bool:
    return rows >= max(MIN_SAMPLE_ROWS, _MERGED_SHARE * state.counters.fitted_records)


def best_partners(inputs: Inputs, spec: Spec, two: list[int], progress: Progress) -> tuple[Pairs, np.ndarray]:
    """Return the pairs that a merge of two of the sources links and nothing rules out, with their scores."""
    shared = [column for column in spec.columns if all(map(column.names_in, two))]
    if len(two) < 2 or min(inputs.scope.sizes[at] for at in two) < MIN_SAMPLE_ROWS or not shared:
        return NO_PAIRS, np.empty(0)
    rows = np.flatnonzero(np.isin(inputs.scope.source, two)).astype(np.int32)
    tables = tuple(inputs.tables[at] for at in two)
    scope = Scope(tuple(map(len, tables)), (False, False))
    merge = Spec(
        kind="merge",
        id_a=spec.id_of(two[0]) or None,
        id_b=spec.id_of(two[1]) or "",
        columns=tuple(Column.of([each.in_source(at) for at in two], kind=each.kind) for each in shared),
        unique=tuple(letter for letter, at in zip(SOURCE_NAMES, two, strict=False) if spec.is_unique(at)),
        level=spec.level,
        vocabulary=spec.vocabulary,
    )
    both = Inputs(tables, scope, inputs.ids.take(rows), vocabulary=spec.vocabulary)
    decided = pipeline.run(both, merge, progress).decided
    pairs, entity = Pairs(rows[decided.left], rows[decided.right]), decided.entity[decided.left]
    is_link = (entity == decided.entity[decided.right]) & (decided.sizes[entity] == 2)
    is_link &= ~(
        JobRules.of(inputs, spec).never.met(pairs) | inputs.different.contains(pairs.left, pairs.right)
    )
    return pairs[is_link], decided.score[is_link]


def with_best_partners(result: Result, progress: Progress) -> np.ndarray:
    """Return each row's cluster, with the rows joined that a merge of the two largest sources links.

    Those are lone rows, unless the merge has far more pairs than there are clusters of both. It then
    overrules every cluster that no reviewer, rule or third source has a part in.
    """
    inputs, cluster, source = result.inputs, result.decided.entity, result.inputs.scope.source
    two = sorted(np.argsort(inputs.scope.sizes, kind="stable")[-2:].tolist())
    pairs, _ = best_partners(inputs, result.spec, two, progress)
    if not len(pairs):
        return cluster
    counts = inputs.scope.counts(cluster, len(result.decided.sizes))[two]
    is_free = result.decided.sizes == 1
    if len(pairs) > _OUTMATCHED * counts.all(axis=0).sum() and not result.spec.always_link:
        is_free = counts.sum(axis=0) == result.decided.sizes
        is_free[cluster[inputs.same.left]] = False
    pairs = pairs[is_free[cluster[pairs.left]] & is_free[cluster[pairs.right]]]
    joined = 2 * cluster.astype(np.int64) + (is_free[cluster] & (source == two[1]))
    joined[pairs.left] = joined[pairs.right] = -1 - np.arange(len(pairs))
    return np.unique(joined, return_inverse=True)[1].astype(cluster.dtype)


def with_titles_kept(state: State, before: Records, after: Records) -> set[str]:
    """Return the entities of a catalogue in which only a price or the like has changed.

    These are not split, since their links may rest on rivals that only a refit weighs.
    """
    model, spec = state.model, state.settings.spec
    if not model.fitted.model.layout.is_about_titles or spec.never_link or spec.always_link:
        return set()

    def titles(records: Records) -> dict[int, tuple[str, ...]]:
        fields = model.unpacked(records.column("standard")).fields
        values: list[pa.Array] = [
            each.values.arrow().take(each.codes) for each in fields if each.role == "name"
        ]
        by_record = zip(*(each.to_pylist() for each in values), strict=True)
        return dict(zip(records.numbers.tolist(), by_record, strict=True))

    old, new = titles(before), titles(after)
    is_altered = np.array([new.get(number) != title for number, title in old.items()], bool)
    return before.entity_ids - before[is_altered].entity_ids
