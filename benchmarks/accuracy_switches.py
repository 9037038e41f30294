"""A switch for each mechanism of the automatic method. Each patches the engine, which has none of its own.

A patch fails if the name that it replaces is gone, so a switch can't outlive its mechanism unnoticed.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np

from linkwright.assign import whole_rows
from linkwright.assign.margin import Margins
from linkwright.assign.one_to_one import Cardinality
from linkwright.cluster import agglomerative
from linkwright.cluster.average_linkage import average_linkage
from linkwright.cluster.clusters import NO_EDGES, Clusters
from linkwright.encode import encoded
from linkwright.levels.constraints import Constraint
from linkwright.methods import automatic
from linkwright.models.mixture import (
    constraints,
    dependence,
    factor_constraints,
    layout,
    profiles,
    term_frequency,
    train,
    training_sample,
    weak_labels,
)
from linkwright.schema import COLUMN_TYPES

Switch = Callable[[], AbstractContextManager[Any]]


def replaced(owner: Any, name: str, value: Any) -> Switch:
    return lambda: patch.object(owner, name, value)


def altered(owner: Any, name: str, change: Callable[[Any], Any]) -> Switch:
    """Return a switch that passes what a function returns through `change`."""

    def switch() -> AbstractContextManager[Any]:
        original = getattr(owner, name)
        return patch.object(owner, name, lambda *args, **kwargs: change(original(*args, **kwargs)))

    return switch


def given(owner: Any, name: str, **settings: Any) -> Switch:
    """Return a switch that calls a function with further keywords."""

    def switch() -> AbstractContextManager[Any]:
        original = getattr(owner, name)
        return patch.object(owner, name, lambda *args, **kwargs: original(*args, **kwargs, **settings))

    return switch


def without_classes(*names: str) -> Switch:
    def switch() -> AbstractContextManager[Any]:
        kept = tuple(each for each in layout.LATENT_CLASSES if each.name not in names)
        if len(kept) + len(names) != len(layout.LATENT_CLASSES):
            raise LookupError(f"Not all of {names} are latent classes.")
        return patch.object(layout, "LATENT_CLASSES", kept)

    return switch


def declared_constraints() -> list[str]:
    """Return the names of the constraints on m, u and the Bayes factors."""
    found = [each for module in (factor_constraints, profiles, weak_labels) for each in vars(module).values()]
    found += [each for kind in COLUMN_TYPES for each in kind.m_constraints]
    found += [each for latent in layout.LATENT_CLASSES for own in latent.on_m.values() for each in own]
    kinds = Constraint, factor_constraints.FactorConstraint
    return sorted({each.name for each in found if isinstance(each, kinds)})


def without_constraint(name: str) -> Switch:
    return altered(layout.Layout, "in_force", lambda found: [each for each in found if each.name != name])


def _without_weak_labels(profile: profiles.Profile) -> profiles.Profile:
    return replace(profile, weak_labels=lambda pairs: weak_labels.WeakLabels(np.zeros(len(pairs.left), bool)))


def without_derived_field(type_name: str) -> Switch:
    return altered(
        automatic, "derived_fields", lambda fields: [f for f in fields if f.type.name != type_name]
    )


def _one_frequency() -> AbstractContextManager[Any]:
    """Give every value of a field the frequency that a row's value has on average."""
    original = term_frequency._frequencies

    def frequencies(field: Any, holders: np.ndarray, *more: Any) -> np.ndarray:
        return np.full(len(holders), np.average(original(field, holders, *more), weights=holders + 1e-9))

    return patch.object(term_frequency, "_frequencies", frequencies)


def _independent(fields: list[Any], agrees: np.ndarray, weights: np.ndarray, traits: Any) -> layout.Layout:
    types, roles = [field.type for field in fields], [field.role for field in fields]
    return layout.Layout.of(types, roles, [[] for _ in fields], [False] * len(fields), traits)


def _by_average_linkage(scorer: Any, scope: Any, pairs: Any, odds: np.ndarray, **settings: Any) -> Clusters:
    """Cluster by the pairs' own probabilities, as the classic methods do."""
    cluster = average_linkage(
        scope, pairs.left, pairs.right, odds / (1 + odds), 0.5, unique=settings["unique"]
    )
    has_company = np.bincount(cluster)[cluster] > 1
    return Clusters(cluster, has_company.astype(float), cluster, np.ones(scope.rows), NO_EDGES)


SWITCHES: dict[str, Switch] = {
    # Encoding.
    "overused-values": replaced(encoded, "without_overused", lambda field, *_: field),
    "exact-large-entities": altered(encoded, "counted_rows", np.ones_like),
    "numerals": without_derived_field("numerals"),
    "contrasting-words": without_derived_field("contrasts"),
    # Bayes factors.
    "term-frequencies": _one_frequency,
    "dependence": replaced(training_sample, "layout_of", _independent),
    "spelt-out-fields": altered(dependence, "_originals", lambda found: [[] for _ in found]),
    # Latent classes.
    "mover-class": without_classes("moved"),
    "household-classes": without_classes("relatives", "twins", "namesakes", "spouses"),
    "thing-classes": without_classes("related", "similar", "sequels", "editions", "competitors", "branches"),
    "variant-classes": without_classes("series", "variants", "siblings"),
    "address-classes": without_classes("neighbours", "next door", "flats"),
    # Constraints.
    **{name: without_constraint(name) for name in declared_constraints()},
    "class-sizes": altered(constraints.Constraints, "of", lambda gathered: replace(gathered, max_pairs=[])),
    # Training.
    "em": given(train, "estimate", max_iterations=0),
    "weak-labels": altered(training_sample, "profile_of", _without_weak_labels),
    "large-entity-refit": replaced(train, "_MAX_ENTITY_WEIGHT", np.inf),
    # Assignment.
    "margins": replaced(Margins, "of", lambda *_: None),
    "whole-rows": replaced(whole_rows, "_NAME_WEIGHT", 1),
    "one-to-one": replaced(Cardinality, "probabilities", lambda self, pairs, odds, rows: odds / (1 + odds)),
    "shared-partners": replaced(automatic, "share_partners", lambda assignment, *_: assignment),
    "nearly-unique-sources": altered(automatic, "seem_unique", np.zeros_like),
    # Clustering.
    "agglomeration": replaced(automatic, "agglomerate", _by_average_linkage),
    "closest-row": replaced(agglomerative, "shared_by_closest", lambda fits, *_: fits),
}
