"""The mixture's E-step and M-step, which seek the parameters of the greatest posterior probability."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from linkwright.core.threads import in_parallel, slices
from linkwright.levels.comparison import MISSING
from linkwright.models.em import Estimate, Iteration, distinct_patterns, expectation_maximisation
from linkwright.models.mixture.constraints import Constraints
from linkwright.models.mixture.evidence import CODES
from linkwright.models.mixture.layout import normalised
from linkwright.models.mixture.model import Model
from linkwright.models.mixture.priors import SHARE_PAIRS, Priors, class_prior

# EM has converged when no m moves by more than this, nor the share of matches by this part of itself.
TOLERANCE = 2e-3
MAX_ITERATIONS = 20


@dataclass(frozen=True)
class TrainingPairs:
    """The pairs to learn from. With their weights, they stand for every pair in scope."""

    codes: np.ndarray  # Their evidence, of shape (pairs, fields).
    weights: np.ndarray
    labels: np.ndarray  # 1 or 0 where a pair is known to be a match or a non-match, and otherwise NaN.
    rows: float  # How many rows could have a partner.


def estimate(
    start: Model,
    priors: Priors,
    constraints: Constraints,
    pairs: TrainingPairs,
    assign: Callable[[np.ndarray], np.ndarray] | None = None,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
) -> Estimate[Model]:
    """Run EM. Where pairs compete for rows, `assign` turns all their odds into probabilities."""
    codes, pattern = distinct_patterns(pairs.codes)
    is_labelled, is_match = ~np.isnan(pairs.labels), start.layout.is_match
    total = np.bincount(pattern, pairs.weights, len(codes))
    unlabelled = np.bincount(pattern[~is_labelled], pairs.weights[~is_labelled], len(codes))
    labelled_matches = np.bincount(
        pattern[is_labelled], (pairs.weights * pairs.labels)[is_labelled], len(codes)
    )
    parts = slices(len(codes), max(len(codes) // 2 + 1, 20_000))

    def iterate(model: Model) -> tuple[Model, Iteration]:
        joint = np.concatenate(in_parallel(model.joint, [codes[part] for part in parts]))
        for_match, against = joint @ is_match, joint @ ~is_match
        odds = for_match / against
        if assign is None:
            matches = labelled_matches + unlabelled * odds / (1 + odds)
        else:
            probability = np.where(is_labelled, pairs.labels, assign(odds[pattern]))
            matches = np.bincount(pattern, pairs.weights * probability, len(codes))
        # A pattern's matches are shared among the matching classes, and its other pairs among the rest.
        scales = np.column_stack(
            [np.maximum(total - matches, 0) / against, matches / np.maximum(for_match, 1e-300)]
        )
        counts = in_parallel(lambda part: _count(codes[part], joint[part], scales[part], is_match), parts)
        better = _maximise(model, np.sum(counts, axis=0), priors, constraints, pairs.rows)
        growth = better.prior[is_match].sum() / model.prior[is_match].sum()
        change = max(np.abs(better.m - model.m).max(), abs(growth - 1))
        return better, Iteration(float(matches.sum()), float(change))

    return expectation_maximisation(start, iterate, tolerance, max_iterations)


def _maximise(
    model: Model, counts: np.ndarray, priors: Priors, constraints: Constraints, rows: float
) -> Model:
    """Return the model that the expected `counts`, of shape (fields, codes, classes), and the priors give."""
    layout, ratios = model.layout, model.likelihood_ratios
    counts, share = counts.reshape(ratios.shape), model.class_shares[:, None, None, None]
    # Within a class, a field behaves as in a match or as between strangers. Each count is split so.
    as_match = counts * np.minimum(share * model.bayes_factors[..., None] / ratios, 1)
    as_strangers = counts * (1 - share) / ratios * ~layout.is_free[:, None, None, None]
    as_match[:, :, MISSING] = as_strangers[:, :, MISSING] = 0

    # One pair is left out of each count of matches, or an odd pair would vouch for itself.
    m = np.maximum(as_match[..., layout.is_match].sum(axis=(1, 3, 4)) - 1, 0) + priors.m
    u = normalised(as_strangers.sum(axis=(3, 4)) + priors.u)
    own = counts.sum(axis=(1, 3)) * (layout.prior_own > 0) + priors.own
    observed = counts[0].sum(axis=(0, 1, 2))
    weight = priors.weight_against(rows)
    expected = rows * priors.pairs_per_row
    class_pairs = (np.maximum(observed - layout.is_match, 0) + weight * expected) / (1 + weight)
    constraints.apply(m, u, own, class_pairs, rows)

    agreed, seen = as_match.sum(axis=(1, 2, 3)), counts[:, :, MISSING + 1 :].sum(axis=(1, 2, 3))
    shares = {}
    for name, prior in priors.shares.items():
        teaching = layout.teaches(name)
        agreeing = (agreed * teaching).sum(axis=1) + SHARE_PAIRS * prior
        shares[name] = agreeing / ((seen * teaching).sum(axis=1) + SHARE_PAIRS)
    prior = class_prior(class_pairs, observed.sum())
    return replace(model, m=normalised(m), u=u, shares=shares, own=normalised(own, axis=1), prior=prior)


@njit(cache=True, nogil=True)
def _count(codes: np.ndarray, joint: np.ndarray, scales: np.ndarray, is_match: np.ndarray) -> np.ndarray:
    """Return the expected number of pairs, of shape (fields, codes, classes)."""
    counts = np.zeros((codes.shape[1], CODES, len(is_match)))
    for pattern in range(len(codes)):
        for index in range(len(is_match)):
            pairs = joint[pattern, index] * scales[pattern, int(is_match[index])]
            for field in range(codes.shape[1]):
                counts[field, codes[pattern, field], index] += pairs
    return counts
