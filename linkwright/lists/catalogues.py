"""Lists of products, papers and the like, whose titles come in families.

A pair's own odds miss many of their links. A merge of two files finds those, since it also weighs each row's
rivals and how far its best partner leads them.
"""

import numpy as np
import pyarrow as pa

from linkwright import pipeline
from linkwright.core.pairs import Pairs
from linkwright.core.scope import SOURCE_NAMES, Scope
from linkwright.lists.mapping import MIN_TELLING_ROWS
from linkwright.lists.records import Records
from linkwright.lists.state import State
from linkwright.progress import Progress
from linkwright.results.result import Result
from linkwright.rules.candidates import JobRules
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec


def with_best_partners(result: Result, progress: Progress) -> np.ndarray:
    """Return each row's cluster, with the lone rows joined that a merge of the two largest sources links."""
    inputs, spec, cluster = result.inputs, result.spec, result.decided.entity
    two = sorted(np.argsort(inputs.scope.sizes, kind="stable")[-2:].tolist())
    shared = [column for column in spec.columns if all(map(column.names_in, two))]
    if len(two) < 2 or min(inputs.scope.sizes[at] for at in two) < MIN_TELLING_ROWS or not shared:
        return cluster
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
    is_pair = (decided.entity[decided.left] == decided.entity[decided.right]) & (
        decided.sizes[decided.entity[decided.left]] == 2
    )
    pairs = Pairs(rows[decided.left[is_pair]], rows[decided.right[is_pair]])
    is_alone = result.decided.sizes[cluster] == 1
    pairs = pairs[is_alone[pairs.left] & is_alone[pairs.right]]
    is_ruled_out = JobRules.of(inputs, spec).never.met(pairs) | inputs.different.contains(
        pairs.left, pairs.right
    )
    pairs, joined = pairs[~is_ruled_out], cluster.copy()
    joined[pairs.right] = cluster[pairs.left]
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
