"""A pair's probability from a saved model's JSON, by the equations of docs/explanation/the-model.md.

It takes only declarations from the engine: each type's comparison levels, and the latent classes.
"""

import math
from typing import NamedTuple

from linkwright.levels.comparison import (
    CLOSE,
    DIFFERENT,
    EXACT,
    LEVELS,
    MISSING,
    NAMESAKE,
    OVERLAP,
    PART,
    TYPO,
    WITHIN,
)
from linkwright.models.mixture.latent_classes import LATENT_CLASSES
from linkwright.schema import COLUMN_TYPES


class Seen(NamedTuple):
    """One field of a pair."""

    level: int
    eighth: int  # Of its band, for a cosine.
    frequency: float  # Of the commoner value.


def type_of(saved, field):
    return COLUMN_TYPES[saved["fields"][field]["kind"]]


def context_of(saved, field, pair):
    parents = {at: pair[at].level for at in saved["fields"][field]["follows"]}
    closeness = [
        0 if level == MISSING else type_of(saved, at).comparison.levels[level].closeness
        for at, level in parents.items()
    ]
    if not saved["fields"][field]["echo"]:
        return max(closeness, default=0)
    if min(closeness) > 0:
        return 2
    return 1 if any(level not in (MISSING, DIFFERENT) for level in parents.values()) else 0


def first_factors(saved, field, context, eighth):
    """Steps 1 and 2: the factor of each level."""
    levels, m, u = type_of(saved, field).comparison.levels, saved["m"][field], saved["u"][field][context]
    factor = {level: m[level] / u[level] if u[level] else 1 for level in range(LEVELS)}
    # disagreement
    usual = max(levels, key=u.__getitem__)
    factor[DIFFERENT] = min(factor[DIFFERENT], 1, factor[usual])
    factor = {level: max(factor[level], factor[DIFFERENT]) for level in factor}
    if context == 0:  # min-factor
        factor |= {level: max(factor[level], levels[level].min_factor) for level in levels}
    for kind in (range(WITHIN, OVERLAP), range(OVERLAP, LEVELS)):  # rising-bands
        bands = [factor[level] for level in kind]
        for at in range(len(bands)):
            rising = math.sqrt(max(bands[: at + 1]) * min(bands[at:]))
            factor[kind[at]] = rising * math.exp((eighth + 0.5) / 8 - 0.5)
    return {level: factor[level] for level in levels}


def with_term_frequency(saved, field, factor, t):
    """Step 3, and the constraints that follow it in context 0."""
    comparison, m = type_of(saved, field).comparison, saved["m"][field]
    near_misses = [level for level in factor if EXACT < level < DIFFERENT]
    factor[EXACT] = m[EXACT] / t
    for level in near_misses:
        if comparison.levels[level].closeness:
            factor[level] *= saved["typical"][field] / t**comparison.near_miss_power
    if saved["fields"][field]["role"] == "name":  # name-slips
        factor[TYPO] = max(factor[TYPO], 0.05 * factor[EXACT])
    for level in near_misses:  # near-misses
        factor[EXACT] = max(factor[EXACT], (m[EXACT] + m[level]) / (t + m[level] / factor[level]))
    for level in factor:
        if level in near_misses:
            factor[level] = min(factor[level], max(factor[EXACT] / 2, 1))
        if level >= WITHIN:  # rarest-value
            factor[level] = min(factor[level], saved["heaviest"][field])
    return factor


def bayes_factor(saved, field, context, seen):
    if seen.level == MISSING:
        return 1
    facts, comparison = saved["fields"][field], type_of(saved, field).comparison
    factors = first_factors(saved, field, context, seen.eighth)
    factor = factors[seen.level]
    if comparison.term_frequencies:
        alone = with_term_frequency(saved, field, first_factors(saved, field, 0, seen.eighth), seen.frequency)
        exact = min(factors[EXACT], max(alone[EXACT], 1))  # conditional-caps
        if context == 0:
            factor = alone[seen.level]
        elif seen.level == EXACT:
            factor = exact
        elif seen.level < DIFFERENT:
            factor = min(factor, 0.7 * max(exact, 1))
        if context and facts["echo"] and facts["role"] != "personal":  # derived-fields
            factor = 1
        elif context and facts["echo"] and seen.level != EXACT:  # derived-identifiers
            factor = min(factor, 1)
    vague = sum(each["role"] == "other" for each in saved["fields"])
    is_titles = any((each["kind"], each["role"]) == ("title", "name") for each in saved["fields"])
    if facts["role"] == "other" and vague > 3 and not is_titles:  # vague-fields
        factor **= 3 / vague
    return min(factor, math.exp(comparison.levels[seen.level].max_weight))  # max-weight


def likelihood_ratio(saved, index, field, pair):
    latent = next(each for each in LATENT_CLASSES if each.name == saved["relations"][index]["name"])
    meaning, role, level = type_of(saved, field).meaning, saved["fields"][field]["role"], pair[field].level
    context, m, u = context_of(saved, field, pair), saved["m"][field], saved["u"][field]
    factor = bayes_factor(saved, field, context, pair[field])

    share = latent.shares.get(meaning, latent.shares.get(role, 0))
    share = saved["shares"][share][field] if isinstance(share, str) else share
    ratio = share * factor + 1 - share
    if level != MISSING:
        if role in latent.free:
            ratio = max(factor * saved["own"][field][level][index] / m[level], 1e-9)
        on_purpose, slips = latent.near_misses.get(meaning, 0), (TYPO, CLOSE, PART, NAMESAKE)
        ratio *= 1 - on_purpose
        if level in slips:
            ratio += on_purpose * factor / sum(m[each] for each in slips)
    is_first = all(type_of(saved, earlier).meaning != meaning for earlier in range(field))
    if is_first and meaning in latent.only:
        only = [each for each in latent.only[meaning] if u[0][each] > 0]
        ratio = 1 / (len(only) * u[context][level]) if level in only else 1e-9
    return ratio


def probability(saved, pair):
    """Return the probability that a pair matches, given what is `Seen` in each field."""
    joint = [
        prior * math.prod(likelihood_ratio(saved, index, field, pair) for field in range(len(pair)))
        for index, prior in enumerate(saved["prior"])
    ]
    matching = [each for each, latent in zip(joint, saved["relations"], strict=True) if latent["same"]]
    return sum(matching) / sum(joint)
