"""What the reranker sees of a pair: features that mean the same in a list of any sort of thing.

None of them names a column or holds a value. They say how similar the names and the whole rows are, how the
other fields compare, what the mixture model made of that, and by what margins the pair beats its rivals.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from linkwright.assign.assigner import Assignment
from linkwright.assign.one_to_one import Cardinality
from linkwright.compare.by_type import Comparisons
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope
from linkwright.core.strings import Strings
from linkwright.core.threads import in_parallel, slices
from linkwright.encode.fields import Field
from linkwright.levels.comparison import EXACT, MISSING, level_of
from linkwright.models.mixture.evidence import evidence_codes
from linkwright.models.mixture.train import Scorer
from linkwright.tables.cells import text
from linkwright.text.tfidf import Vectors, cosines

_SHORTLIST = 4  # Each row's best few pairs by the whole row, and by the name, are looked at.
_MIN_SIMILARITY = 0.12
_MAX_MEAN_BYTES = 80  # A field of longer values is a description, which would drown the rest of the row.
_MAX_LOG_ODDS = 12
_ROLE_GROUPS = (("name",), ("place",), ("contact", "personal"), ("other",))


@dataclass(frozen=True)
class Shortlist:
    pairs: Pairs
    features: np.ndarray  # float32 of shape (pairs, features).


def shortlist(
    scorer: Scorer, comparisons: Comparisons, assignment: Assignment, cardinality: Cardinality, scope: Scope
) -> Shortlist:
    """Return the candidates of two sources that could be matches, with their features."""
    fields, candidates = scorer.comparer.fields, comparisons.candidates
    name = next(field for field in fields if field.role == "name")
    texts = [
        (_whole_rows(fields), np.arange(1, scope.rows + 1, dtype=np.int32)),
        (name.vectors or Vectors.of(name.values), name.codes),
    ]
    similarities = [_cosines(vectors, codes, candidates) for vectors, codes in texts]
    assigned = np.zeros(len(candidates))
    assigned[np.searchsorted(candidates.keys, assignment.pairs.keys)] = assignment.probability
    is_listed = assigned > 0.02
    for similarity in similarities:
        is_listed |= _among_best(candidates, similarity) & (similarity > _MIN_SIMILARITY)
    chosen = np.flatnonzero(is_listed)
    pairs, assigned = candidates[chosen], assigned[chosen]

    log_odds, by_model = _by_model(scorer, comparisons.outcomes[chosen], pairs)
    columns = [log_odds, assigned, _scaled(np.log((assigned + 1e-9) / (1 - assigned + 1e-9))), *by_model]
    scores = [log_odds]
    for (vectors, codes), every in zip(texts, similarities, strict=True):
        similarity, norms = (
            every[chosen],
            np.sort([vectors.norms[codes[rows]] for rows in (pairs.left, pairs.right)], axis=0),
        )
        # The shares of the shorter text that the longer holds, and of the longer that the shorter holds.
        columns += [
            similarity,
            similarity * norms[1] / norms[0],
            similarity * norms[0] / norms[1],
            np.log(norms[0]) - 6,
        ]
        scores.append(similarity)
    scores.append((scores[1] + scores[2] + log_odds / 2) / 2)
    for score in scores:
        columns += _by_rivals(pairs, score, scope, cardinality)
    return Shortlist(pairs, np.column_stack(np.broadcast_arrays(*columns)).astype(np.float32))


def _whole_rows(fields: list[Field]) -> Vectors:
    """Return a vector for the missing value, and then for each row's short texts together."""
    parts = [
        field.values.arrow().take(np.r_[0, field.codes])
        for field in sorted(fields, key=lambda field: field.role != "name")
        if not field.type.is_derived
        and field.type.is_text
        and (field.role == "name" or field.values.lengths.mean() <= _MAX_MEAN_BYTES)
    ]
    return Vectors.of(Strings.of(pc.binary_join_element_wise(*parts, text(" "))))


def _cosines(vectors: Vectors, codes: np.ndarray, pairs: Pairs) -> np.ndarray:
    def of_part(part: slice) -> np.ndarray:
        return cosines(vectors, codes[pairs.left[part]], codes[pairs.right[part]])

    return np.concatenate(in_parallel(of_part, slices(len(pairs), 100_000)))


def _among_best(pairs: Pairs, score: np.ndarray) -> np.ndarray:
    """Flag the pairs that are among the best few of either of their rows."""
    flags, by_score = np.zeros(len(pairs), bool), np.argsort(-score, kind="stable")
    for rows in (pairs.left, pairs.right):
        order = by_score[np.argsort(rows[by_score], kind="stable")]
        flags[order[np.arange(len(order)) - np.searchsorted(rows[order], rows[order]) < _SHORTLIST]] = True
    return flags


def _scaled(log_odds: np.ndarray) -> np.ndarray:
    return np.clip(log_odds, -_MAX_LOG_ODDS, _MAX_LOG_ODDS) / _MAX_LOG_ODDS


def _by_model(scorer: Scorer, outcomes: np.ndarray, pairs: Pairs) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return the mixture's log odds, and how each group of fields compares by its prior and learned weights."""
    model, layout, levels = scorer.model, scorer.model.layout, level_of(outcomes)
    codes = evidence_codes(layout, outcomes, pairs.left, pairs.right, scorer.bins)
    joint, every_field = model.joint(codes), np.arange(len(layout.types))
    learned = np.log(model.bayes_factors.reshape(len(every_field), -1)[every_field, codes])
    prior_factors = np.divide(
        layout.prior_m, layout.prior_u[:, 0], out=np.ones_like(layout.prior_m), where=layout.prior_m > 0
    )
    expected, is_derived = (
        np.log(prior_factors)[every_field, levels],
        np.array([kind.is_derived for kind in layout.types]),
    )
    conflicts = np.array([each.is_conflict for each in layout.classes])
    columns = [joint[:, conflicts].sum(axis=1) / joint.sum(axis=1)]
    groups = [np.isin(layout.roles, roles) & ~is_derived for roles in _ROLE_GROUPS]
    for group in (*groups, is_derived):
        compared = (levels[:, group] != MISSING).sum(axis=1)
        columns += [
            np.minimum(compared, 1),
            (levels[:, group] == EXACT).sum(axis=1) / np.maximum(compared, 1),
            _scaled(expected[:, group].max(axis=1, initial=0)),
            _scaled(3 * expected[:, group].min(axis=1, initial=0)),
            _scaled(learned[:, group].sum(axis=1) / 2),
        ]
    return _scaled(np.log(model.odds(joint) + 1e-300) / 1.5), columns


def _by_rivals(pairs: Pairs, score: np.ndarray, scope: Scope, cardinality: Cardinality) -> list[np.ndarray]:
    """Return a score's margins over the rival pairs of each row, and how it stands among the list's best."""
    margins, floor = [], min(score.min(initial=0), 0)
    for rows in (pairs.left, pairs.right):
        best, second = np.full(scope.rows, floor), np.full(scope.rows, floor)
        np.maximum.at(best, rows, score)
        is_best = score == best[rows]
        np.maximum.at(second, rows[~is_best], score[~is_best])
        is_only_best = is_best & (np.bincount(rows[is_best], minlength=scope.rows)[rows] == 1)
        margins.append(score - np.where(is_only_best, second[rows], best[rows]))
    smaller, larger = np.sort(margins, axis=0)
    # A row that readily takes several partners has no rivals, so only its partner's margin counts.
    choosier = margins[int(cardinality.further[1] < cardinality.further[0])]
    is_mutual = smaller > 0
    usual = np.median(score[is_mutual]) if is_mutual.any() else 0
    clear_share = np.sum(smaller > 0.15) / min(scope.sizes)
    many = min(max(cardinality.further), 0.25) * 4
    return [2 * smaller, 2 * larger, is_mutual, larger > 0, 2 * many * choosier, score - usual, clear_share]
