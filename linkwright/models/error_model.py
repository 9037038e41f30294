"""Fitting the metric `learned` to matched values, by EM."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from linkwright.compare.by_metric import metric_of
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.errors import InputError
from linkwright.metrics import transducer
from linkwright.metrics.learned import LEARNED
from linkwright.metrics.normalisation import normalise
from linkwright.metrics.transducer import (
    ANY_INSERTION,
    ANY_REPLACEMENT,
    ANY_SWAP,
    USUAL_FACTORS,
    Edits,
    Table,
)
from linkwright.models.em import Iteration, expectation_maximisation
from linkwright.sources.fingerprints import fingerprints
from linkwright.sources.inputs import Inputs
from linkwright.spec import Choice, Spec
from linkwright.text.vocabulary import compared_cells

MIN_DECISIONS = 20
_MAX_PAIRS = 5_000  # Of rows. They show an edit that one row in a thousand has.
_MIN_SIMILARITY = 0.5  # Values that are less alike were replaced, as by a move, and not miswritten.
# An edit gets a factor of its own if it is used so often, and is so many times as likely as the general one.
_MIN_USES, _MIN_EXCESS, _MAX_LISTED = 4, 4, 40
_FIRST_SPLIT = 2e-5  # At first, any two characters for one are a little likelier than the two simple edits.
_PRIOR_USES = 2  # Each general factor starts with this many uses at its usual value.
_TOLERANCE, _MAX_ITERATIONS = 0.01, 15


def fit_edits(matches: Sequence[tuple[str, str]]) -> Edits:
    """Return the factors that these pairs of normalised values show. Equal ones show how rare errors are."""
    usable = [
        pair
        for pair in matches
        if 0 < max(map(len, pair)) <= transducer.MAX_TRAINING_LENGTH
        and Levenshtein.normalized_similarity(*pair) >= _MIN_SIMILARITY
    ]
    if not usable:
        return Edits({}, USUAL_FACTORS)
    seen = Counter("".join(one + other for one, other in usable))
    alphabet = "".join(sorted(seen, key=lambda each: (-seen[each], each))[: transducer.MAX_CHARACTERS])
    listed = [seen[each] for each in alphabet]
    frequency = np.array([seen.total() - sum(listed), *listed]) / seen.total()

    texts = [text for pair in usable if pair[0] != pair[1] for text in pair]
    starts = np.cumsum([0, *map(len, texts)])
    symbols = transducer.symbols_of(np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32), alphabet)

    def improved(factors: Table) -> Edits:
        uses = Table.zeros(len(frequency))
        transducer.count_edits(symbols, starts, factors.slots, len(frequency), uses.slots)
        return _estimated(uses, np.sqrt(frequency), seen.total(), alphabet)

    def iterate(before: Edits) -> tuple[Edits, Iteration]:
        after = improved(Table.of(before, alphabet))
        ratios = [factor / before.listed.get(edit, 1) for edit, factor in after.listed.items()]
        ratios += [factor / before.general[name] for name, factor in after.general.items()]
        return after, Iteration(len(usable), float(np.abs(np.log(ratios)).max()))

    first = Table.of(Edits({}, USUAL_FACTORS), alphabet)
    first.splits[:] = _FIRST_SPLIT
    for letter in range(len(frequency)):  # With the same letter on both sides, it is a plain insertion.
        first.splits[letter, letter] = first.splits[letter, :, letter] = 0
    return expectation_maximisation(improved(first), iterate, _TOLERANCE, _MAX_ITERATIONS).parameters


def _estimated(uses: Table, roots: np.ndarray, characters: int, alphabet: str) -> Edits:
    """The M-step. A factor is an edit's uses, in both directions, over its exposure.

    The exposure is the number of `characters` times the root of each of its own characters' frequencies.
    """
    replacements = np.triu(uses.replacements + uses.replacements.T, 1)
    kinds = {
        ANY_INSERTION: (uses.insertions, characters * roots),
        ANY_REPLACEMENT: (replacements, characters * np.triu(np.outer(roots, roots), 1)),
        "": (uses.splits, characters * np.einsum("i,j,k->ijk", roots, roots, roots)),
    }

    def general_factor(name: str, used: float, exposure: float) -> float:
        return float((used + _PRIOR_USES) / (exposure + _PRIOR_USES / USUAL_FACTORS[name]))

    general = {ANY_SWAP: general_factor(ANY_SWAP, uses.slots[transducer.SWAP], characters / 2)}
    found = []
    for name, (used, exposure) in kinds.items():
        is_listed = used >= _MIN_USES
        if name:
            # The edits that stand out are left out of the general factor, which lets further ones stand out.
            is_common, is_listed = is_listed, np.zeros_like(is_listed)
            for _ in range(3):
                general[name] = general_factor(name, used[~is_listed].sum(), exposure[~is_listed].sum())
                is_listed = is_common & (used >= _MIN_EXCESS * general[name] * exposure)
        for letters in map(tuple, np.argwhere(is_listed)):
            if all(letters):
                one, *others = (alphabet[letter - 1] for letter in letters)
                factor = min(float(used[letters] / exposure[letters]), 1)
                found.append((-used[letters], (one, "".join(others)), factor))
    return Edits({edit: factor for _, edit, factor in sorted(found)[:_MAX_LISTED]}, general)


def with_learned_edits(inputs: Inputs, spec: Spec, sure_pairs: Callable[[], Pairs]) -> Spec:
    """Return the spec with `edits` filled in wherever a column is compared by `learned` without any.

    All such columns share one model. `sure_pairs` is called only if it is needed.
    """
    metrics = [(column, *metric_of(column, spec)) for column in spec.columns]
    unfitted = [(column, own) for column, metric, own in metrics if metric is LEARNED and not own["edits"]]
    if not unfitted:
        return spec
    if any(own["examples"] == "decisions" for _, own in unfitted):
        pairs = inputs.reviews.labels("same")
        if len(pairs) < MIN_DECISIONS:
            raise InputError(
                f"Learning errors from decisions takes at least {MIN_DECISIONS} pairs that are the same, and "
                f"there are {len(pairs)}. Give more decisions, or learn from sure-pairs."
            )
    else:
        try:
            pairs = sure_pairs()
        except InputError:  # The automatic method finds nothing that it can compare.
            pairs = NO_PAIRS
    keys = fingerprints(inputs, spec)  # They choose the sample, so that the order of the rows has no say.
    pairs = pairs[np.argsort(keys[pairs.left] + keys[pairs.right])[:_MAX_PAIRS]]
    matches: list[tuple[str, str]] = []
    for column, _ in unfitted:
        cells = compared_cells(inputs, column)
        sides = (map(normalise, cells.take(rows).to_pylist()) for rows in (pairs.left, pairs.right))
        matches += [(min(pair), max(pair)) for pair in zip(*sides, strict=True)]
    edits = str(fit_edits(sorted(matches)))

    def fitted(choice: Choice | None) -> Choice | None:
        if choice and choice.name == LEARNED.name and not choice.parameters.get("edits"):
            return choice.replace(parameters=choice.parameters | {"edits": edits})
        return choice

    columns = [column.replace(metric=fitted(column.metric)) for column in spec.columns]
    return spec.replace(metric=fitted(spec.metric), columns=columns)
