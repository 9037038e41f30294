"""Conditional dependence between fields: once a field's parent agrees, its own agreement is little news.

A town depends on its postcode, and a code on whatever different people share along with it. A field that
spells others out again, such as a greeting or an e-mail address made of the name, is derived from them.
"""

import numpy as np

from linkwright.encode.fields import Field
from linkwright.models.mixture.latent_classes import Trait
from linkwright.models.mixture.layout import Layout
from linkwright.models.mixture.roles import ROLES

_SAMPLED_ROWS = 400
_MIN_PAIRS_PER_ROW = 0.05  # Fewer pairs that agree in two fields may be duplicates with two mistakes.
_MIN_SHARE = 0.25


def layout_of(fields: list[Field], agrees: np.ndarray, weights: np.ndarray, traits: set[Trait]) -> Layout:
    """Return the layout for these fields.

    `agrees`, of shape (pairs, fields), flags exact agreement in a weighted sample of certain non-matches.
    """
    originals, measured = _originals(fields), _parents(fields, agrees, weights)
    parents = [
        originals[index] or [at for at in measured[index] if index not in originals[at]]
        for index in range(len(fields))
    ]
    roles: list[str] = []
    for field, own in zip(fields, parents, strict=True):
        is_shared = any(ROLES[fields[at].role].is_shared for at in own)
        roles.append((is_shared and field.type.role_if_shared) or field.role)
    return Layout.of(
        [field.type for field in fields], roles, parents, [bool(each) for each in originals], traits
    )


def _parents(fields: list[Field], agrees: np.ndarray, weights: np.ndarray) -> list[list[int]]:
    u = [_agreement_at_random(field) for field in fields]
    both_agree = (agrees * weights[:, None].astype(np.float32)).T @ agrees
    min_pairs = 20 + _MIN_PAIRS_PER_ROW * len(fields[0].codes)

    def is_parent(one: int, other: int) -> bool:
        parent, child = fields[one], fields[other]
        is_rarer = (u[one], one) < (u[other], other)
        if child.type.is_derived:
            return parent.column == child.column and not parent.type.is_derived
        if parent.type.meaning in child.type.depends_on:
            return is_rarer or not parent.type.is_like(child.type)
        parent_role, child_role = ROLES[parent.role], ROLES[child.role]
        expected = max(_MIN_SHARE, 5 * u[other]) * both_agree[one, one]
        if child_role.has_measured_parents and both_agree[one, other] > max(min_pairs, expected):
            return is_rarer or not parent_role.has_measured_parents
        return is_rarer and bool(child_role.family) and parent_role.family == child_role.family

    indices = range(len(fields))
    return [[one for one in indices if is_parent(one, other)] for other in indices]


def _originals(fields: list[Field]) -> list[list[int]]:
    """Return, for each field, those whose value it often holds in the same row."""
    rows = np.unique(np.linspace(0, len(fields[0].codes) - 1, _SAMPLED_ROWS).astype(int))
    texts = [
        [text[:200].replace(" ", "") for text in field.values.arrow().take(field.codes[rows]).to_pylist()]
        for field in fields
    ]

    def holds(outer: int, inner: int) -> bool:
        both = [(x, y) for x, y in zip(texts[outer], texts[inner], strict=True) if x and len(y) >= 3]
        own = sum(y in x for x, y in both)
        at_random = sum(both[at - len(both) // 2][1] in x for at, (x, _) in enumerate(both))
        return own >= max(_MIN_SHARE * len(both), 3 * at_random + 3)

    found: list[list[int]] = [[] for _ in fields]
    candidates = [at for at, field in enumerate(fields) if ROLES[field.role].is_spelt_out]
    # Names and birth dates come first, since codes and e-mail addresses are made of them.
    for inner in sorted(candidates, key=lambda at: fields[at].type.identifying != 1):
        if found[inner]:  # A copy of a copy adds no parent.
            continue
        for outer in range(len(fields)):
            is_original = any(outer in each for each in found)  # Two copies must not depend on each other.
            if outer != inner and not is_original and holds(outer, inner):
                found[outer].append(inner)
    return found


def _agreement_at_random(field: Field) -> float:
    counts = field.counts().astype(float)
    return (counts**2).sum() / max(counts.sum() ** 2, 1)
