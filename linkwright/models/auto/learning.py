"""Learning a model from unlabelled pairs by expectation and maximisation."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from linkwright.models.auto.grades import DIFFERENT, GRADES, OVERLAP, SCALE_OF_KIND, SCALES, TYPO, WITHIN
from linkwright.models.auto.model import CODES, Model
from linkwright.models.auto.priors import Priors
from linkwright.models.auto.rarity import STEP
from linkwright.prepare.strings import mix
from linkwright.threads import in_parallel, slices

_MOST_RENAMED = 0.3  # Matches with another name altogether, for each that keeps it.
_MOST_MOVED = 4  # For each who stayed. Without a bound, namesakes would pass for movers.
_FALL = (0.2, 0.6)  # From one band of likeness to the next, the least and most of the strangers that remain.
# Blocking finds near texts, but a near miss on another field alone is counted only by sampling, which can't
# see anything rarer than this.
_LEAST_U = 3e-6


@dataclass(frozen=True)
class Lessons:
    """The pairs to learn from. Together they stand for every pair in scope."""

    codes: np.ndarray
    weights: np.ndarray
    known: np.ndarray  # 1 or 0 where a pair is known to be one entity or two, else NaN.
    rows: float  # How many rows could have a partner.
    hidden: tuple[int, ...] = ()  # Fields whose being different was taken to mean two entities.


def first_model(priors: Priors, rows: float, pairs: float, rarity: np.ndarray, filled: np.ndarray) -> Model:
    """The model at the means of its priors."""
    model = Model(
        priors.layout,
        priors.m / priors.m.sum(axis=1, keepdims=True),
        priors.u / priors.u.sum(axis=2, keepdims=True),
        priors.shares,
        priors.own / priors.own.sum(axis=1, keepdims=True),
        _prior(priors.pairs_per_row * rows, pairs),
        np.ones(0),
        np.ones(0),
    )
    return with_rarities(model, rarity, filled)


def with_rarities(model: Model, rarity: np.ndarray, filled: np.ndarray) -> Model:
    typical = []
    for field, kind in enumerate(model.layout.kinds):
        rows = np.bincount(rarity[:, field][filled[field]]) + 1e-9
        power = SCALES[SCALE_OF_KIND[kind]].rare_typos
        typical.append(
            np.average(np.exp(-STEP * power * np.arange(len(rows))), weights=rows) if len(rows) else 1
        )
    return replace(model, typical=np.array(typical), heaviest=np.exp(STEP * (rarity * filled.T).max(axis=0)))


def learn(
    model: Model,
    priors: Priors,
    lessons: Lessons,
    rounds: int,
    compete: Callable[[np.ndarray], np.ndarray] | None = None,
) -> Model:
    """`compete` turns the pairs' odds into probabilities, where pairs have rivals."""
    codes, pattern = _patterns(lessons.codes)
    known, same = ~np.isnan(lessons.known), model.layout.same
    total = np.bincount(pattern, lessons.weights, len(codes))
    open_total = np.bincount(pattern[~known], lessons.weights[~known], len(codes))
    known_same = np.bincount(pattern[known], (lessons.weights * lessons.known)[known], len(codes))
    parts = slices(len(codes), max(len(codes) // 2 + 1, 20_000))
    for _ in range(rounds):
        likelihoods = np.concatenate(in_parallel(model.likelihoods, [codes[part] for part in parts]))
        for_same, for_other = likelihoods @ same, likelihoods @ ~same
        odds = for_same / for_other
        if compete is None:
            matches = known_same + open_total * odds / (1 + odds)
        else:
            chance = np.where(known, lessons.known, compete(odds[pattern]))
            matches = np.bincount(pattern, lessons.weights * chance, len(codes))
        scales = np.column_stack(
            [np.maximum(total - matches, 0) / for_other, matches / np.maximum(for_same, 1e-300)]
        )
        shares = [(codes[part], likelihoods[part], scales[part], same) for part in parts]
        tallies = in_parallel(lambda share: _tally(*share), shares)
        model = _maximise(model, priors, np.sum(tallies, axis=0), lessons)
    return model


def _patterns(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of `codes`, and which of them each row is."""
    hashes = np.zeros(len(codes), np.uint64)
    for column in codes.T:
        hashes = mix(hashes, column.astype(np.uint64))
    _, first, pattern = np.unique(hashes, return_index=True, return_inverse=True)
    return codes[first], pattern


def _maximise(model: Model, priors: Priors, tally: np.ndarray, lessons: Lessons) -> Model:
    layout, rows = model.layout, lessons.rows
    names_only = set(layout.roles) == {"name"}
    tally = tally.reshape(model.table.shape)
    as_match = tally * np.minimum(model.share[:, None, None, None] * model.ratios[..., None] / model.table, 1)
    as_strangers = tally * (1 - model.share[:, None, None, None]) / model.table
    as_match[:, :, 0] = as_strangers[:, :, 0] = 0  # A missing value says nothing about either.

    as_strangers *= ~layout.loose[:, None, None, None]
    own = tally.sum(axis=(1, 3)) * (layout.first_own > 0) + priors.own

    expected_m, expected_u = layout.expected
    # One pair is left out of each count, or an odd pair would vouch for itself.
    m = np.maximum(as_match[..., layout.same].sum(axis=(1, 3, 4)) - 1, 0) + priors.m
    for field, role in enumerate(layout.roles):
        if field in lessons.hidden:
            m[field, DIFFERENT] = expected_m[field, DIFFERENT] * m[field].sum()  # The lessons can't show it.
        if layout.kinds[field] in ("given_name", "surname"):
            m[field, DIFFERENT] = min(m[field, DIFFERENT], _MOST_RENAMED * m[field, :DIFFERENT].sum())
        if layout.kinds[field] == "organisation" and not names_only:
            # Else competitors take every very like name, even where the other columns bear it out.
            like = m[field, OVERLAP + 4 :]
            np.maximum(like, expected_m[field, OVERLAP + 4 :] * m[field].sum(), out=like)
        if role == "name":
            # Barely like names are never usual in a match. Left free, EM drifts to things of a kind.
            barely = m[field, OVERLAP : OVERLAP + 6]
            barely[:] = np.minimum.accumulate(barely[::-1])[::-1]
    u = as_strangers.sum(axis=(3, 4)) + priors.u
    u /= u.sum(axis=2, keepdims=True)
    if names_only:
        _thin_tail(u[0, 0])
    sampled = np.array([role != "name" for role in layout.roles])
    u[sampled] = np.maximum(u[sampled], np.minimum(expected_u[sampled], _LEAST_U))

    agreed, seen = as_match.sum(axis=(1, 2, 3)), tally[:, :, 1:].sum(axis=(1, 2, 3))
    shares = {}
    for name, first in priors.shares.items():
        uses = np.array(
            [
                [layout.setting(r.shares, f) == name and not r.most for r in layout.relations]
                for f in range(len(m))
            ]
        )
        shares[name] = ((agreed * uses).sum(axis=1) + priors.share_pairs * first) / (
            (seen * uses).sum(axis=1) + priors.share_pairs
        )

    counts = tally[0].sum(axis=(0, 1, 2))
    pairs, trust = counts.sum(), priors.weight_against(rows)
    counts = np.maximum(counts - layout.same, 0)
    counts = (counts + trust * rows * priors.pairs_per_row) / (1 + trust)
    relatives = sum(count for count, r in zip(counts, layout.relations, strict=True) if r.name == "relatives")
    for index, relation in enumerate(layout.relations):
        if relation.name == "moved":
            counts[index] = min(counts[index], _MOST_MOVED * counts[1] + relation.per_row * rows)
        if relation.name == "competitors" and names_only:
            counts[index] = min(counts[index], relation.per_row * (rows + 500))
        if relation.most:
            counts[index] = min(counts[index], relation.most[0] * relatives + relation.most[1] * (rows + 500))
    return replace(
        model,
        m=m / m.sum(axis=1, keepdims=True),
        u=u,
        shares=shares,
        own=own / own.sum(axis=1, keepdims=True),
        prior=_prior(counts, pairs),
    )


def _thin_tail(u: np.ndarray) -> None:
    """Strangers grow steadily rarer as names grow more alike, so a heap of very like names is matches.

    With a name as the only column, nothing else tells the two apart. The lowest bands, which hold hardly
    any matches, show how fast strangers thin out.
    """
    fall = np.clip(np.sqrt(u[OVERLAP + 2] / u[OVERLAP]), *_FALL)
    for grade in range(OVERLAP + 1, GRADES):
        u[grade] = min(u[grade], (fall if grade > OVERLAP + 2 else _FALL[1]) * u[grade - 1])
    u[WITHIN + 1] = min(u[WITHIN + 1], u[OVERLAP + 4])
    u[TYPO] = min(u[TYPO], u[GRADES - 2])
    u[WITHIN + 2] = min(u[WITHIN + 2], u[OVERLAP + 5])


def _prior(counts: np.ndarray, pairs: float) -> np.ndarray:
    """Strangers are the pairs left over, and always some."""
    counts = np.r_[max(pairs - counts[1:].sum(), 0.05 * pairs, 1), counts[1:]]
    return counts / counts.sum()


@njit(cache=True, nogil=True)
def _tally(codes: np.ndarray, likelihoods: np.ndarray, scales: np.ndarray, same: np.ndarray) -> np.ndarray:
    """The pairs expected for each field, code and relation."""
    tally = np.zeros((codes.shape[1], CODES[0] * CODES[1] * CODES[2], len(same)))
    for pattern in range(len(codes)):
        for relation in range(len(same)):
            pairs = likelihoods[pattern, relation] * scales[pattern, int(same[relation])]
            for field in range(codes.shape[1]):
                tally[field, codes[pattern, field], relation] += pairs
    return tally
