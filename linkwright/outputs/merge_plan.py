"""A merge plan for a CRM: which record of each entity to keep, and which to merge into it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.keys import first_of_each
from linkwright.core.scores import Scores
from linkwright.decide.classify import Decided
from linkwright.errors import InputError
from linkwright.evaluate.costs import LINK
from linkwright.merge import recency, totals
from linkwright.merge.columns import MergedColumn, column_named
from linkwright.review.comparisons import comparison_texts
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.tables.cells import concatenated, is_filled


def survivors(inputs: Inputs, spec: Spec, decided: Decided, columns: list[MergedColumn]) -> np.ndarray:
    """Return each entity's row to keep. It is from the best source, and among those the survivor rule's."""
    scope, rule = inputs.scope, spec.survivor.rule
    ranking = list(dict.fromkeys([*spec.ranked_sources, *scope.names]))
    precedence = -np.array([ranking.index(name) for name in scope.names])[scope.source]
    criteria = [precedence]
    if rule in ("first", "last"):
        criteria.append(np.arange(scope.rows) * (1 if rule == "last" else -1))
    elif column := survivor_column(inputs, spec, columns):
        ranks = totals.ranks(inputs, column, column.cells(inputs))
        criteria += [ranks > 0, ranks if rule in ("newest", "max") else -ranks]
    fullness = [
        np.sum([is_filled(cells) for cells in table.cells.columns], axis=0) for table in inputs.tables
    ]
    return first_of_each(decided.entity, *criteria, np.concatenate(fullness), -decided.rank)


def survivor_column(inputs: Inputs, spec: Spec, columns: list[MergedColumn]) -> MergedColumn | None:
    """Return the column that the survivor rule goes by, if it has one. Refuse one that can't rank rows."""
    rule, by = spec.survivor.rule, spec.survivor.by
    if not by:
        return None
    column = column_named(columns, by)
    if not recency.holds_dates(inputs, column):
        if rule in ("oldest", "newest"):
            raise InputError(f"{column.name} holds no dates, so it can't say which record is the {rule}.")
        totals.Numbers(column, column.cells(inputs), inputs.scope).check(rule)
    return column


def merge_plan_table(
    inputs: Inputs,
    scores: Scores,
    decided: Decided,
    entity_ids: pa.Array,
    keep: np.ndarray,
    probability: np.ndarray | None,
) -> pa.Table:
    """Return a line for each row but those to `keep`. `probability` has an item for each pair.

    A row that was never paired with its survivor is explained by its best link within the entity.
    """
    rows = decided.members[keep[decided.entity[decided.members]] != decided.members]
    kept = keep[decided.entity[rows]]
    pair, partner = _explaining_pairs(decided, keep)
    pair, partner = pair[rows], partner[rows]
    # A row with no pair has the position -1, and so takes the item that is appended.
    is_confirmed = np.append(decided.confirmed, False)[pair]
    own = np.full(len(rows), np.nan) if probability is None else np.append(probability, np.nan)[pair]
    reason = comparison_texts(scores, pair, ". ")
    reason = pc.if_else(is_confirmed, _sentences("Confirmed by a reviewer or a rule", reason), reason)
    through = concatenated("Through ", inputs.letters(partner), ":", inputs.ids.take(partner))
    reason = pc.if_else((pair >= 0) & (partner != kept), _sentences(through, reason), reason)
    columns = {
        "keep_id": inputs.ids.take(kept),
        "merge_id": inputs.ids.take(rows),
        "probability": pa.array(own.round(6), from_pandas=True),
        "reason": pc.if_else(is_filled(reason), reason, "Linked through the other rows of its entity"),
        "keep_source": inputs.letters(kept),
        "merge_source": inputs.letters(rows),
        "entity_id": entity_ids.take(decided.entity[rows]),
    }
    return pa.table(columns)


def _explaining_pairs(decided: Decided, keep: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each row, the position of its best pair within its entity, or -1, and that partner."""
    inside = np.flatnonzero(decided.entity[decided.left] == decided.entity[decided.right])
    left, right = decided.left[inside], decided.right[inside]
    pair, own, partner = np.r_[inside, inside], np.r_[left, right], np.r_[right, left]
    strength = np.nan_to_num(decided.score[pair] * 1e9) + decided.confirmed[pair] * 1e9  # Ranked as integers.
    is_link = decided.decision[pair] == LINK
    best = first_of_each(own, is_link, partner == keep[decided.entity[own]], strength, -decided.rank[partner])
    pair_of, partner_of = np.full(len(decided.entity), -1), np.zeros(len(decided.entity), int)
    pair_of[own[best]], partner_of[own[best]] = pair[best], partner[best]
    return pair_of, partner_of


def _sentences(one: pa.Array | str, other: pa.Array) -> pa.Array:
    return pc.utf8_trim(concatenated(one, other, between=". "), ". ")
