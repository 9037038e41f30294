"""The structure of the model, which is fixed before EM: its fields, their dependence and its classes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from linkwright.levels.comparison import EXACT, WITHIN
from linkwright.levels.constraints import Constraint
from linkwright.models.mixture.factor_constraints import FactorConstraint
from linkwright.models.mixture.latent_classes import LATENT_CLASSES, PRIOR_SHARES, LatentClass, Need
from linkwright.models.mixture.profiles import Profile, profile_of, traits_of
from linkwright.models.mixture.roles import ROLES, RoleSettings
from linkwright.schema.column_type import ColumnType
from linkwright.schema.meanings import Meaning

AnyConstraint = TypeVar("AnyConstraint", Constraint, FactorConstraint)
# How far the prior of u moves towards m in each context: the parents differ, nearly agree, or agree.
_CONTEXT_PULL = np.array([0, 0.3, 0.8])
# The prior of the cosine bands for the names of similar things. Those are never the same.
_SIMILAR_NAMES = np.r_[np.zeros(WITHIN), 4, 3, 1, 20, 20, 16, 12, 8, 5, 3, 2, 1]


def normalised(counts: np.ndarray, axis: int = -1) -> np.ndarray:
    return counts / counts.sum(axis=axis, keepdims=True)


@dataclass(frozen=True)
class Layout:
    types: list[ColumnType]
    roles: list[str]
    parents: list[list[int]]  # For each field, those that it depends on.
    is_derived: list[bool]  # Whether a field spells its parents out, so that only all of them explain it.
    classes: list[LatentClass]

    @classmethod
    def of(
        cls,
        types: list[ColumnType],
        roles: list[str],
        parents: list[list[int]],
        is_derived: list[bool],
        traits: Iterable[Need] = (),
    ) -> "Layout":
        """Return the layout with every latent class that these fields and `traits` of the list can tell."""
        layout = cls(types, roles, parents, is_derived, [])
        present = traits_of(types, roles).union(traits)
        levels = {kind.meaning: kind.comparison.levels.keys() for kind in reversed(types)}
        classes = [
            each
            for each in LATENT_CLASSES
            if layout.label(each)
            and present.issuperset(each.needs)
            and all(levels[meaning] & set(wanted) for meaning, wanted in each.only.items())
        ]
        return cls(types, roles, parents, is_derived, classes)

    @cached_property
    def profile(self) -> Profile:
        return profile_of(self.types, self.roles)

    @cached_property
    def settings(self) -> list[RoleSettings]:
        """Those of each field's role."""
        return [ROLES[role] for role in self.roles]

    @cached_property
    def is_about_people(self) -> bool:
        return any(kind.names_person for kind in self.types)

    @cached_property
    def is_about_titles(self) -> bool:
        """Whether the rows are products, papers or the like."""
        return self.profile.is_about_titles

    @cached_property
    def is_match(self) -> np.ndarray:
        """Whether each class is one of matches, of shape (classes,)."""
        return np.array([each.is_match for each in self.classes])

    @cached_property
    def parent_bits(self) -> np.ndarray:
        """For each field, a bit for each of its parents. The number is negated for a derived field."""
        bits = np.array([sum(1 << parent for parent in parents) for parents in self.parents], np.int64)
        return np.where(self.is_derived, -bits, bits)

    @cached_property
    def closeness(self) -> np.ndarray:
        return self.by_level("closeness").astype(np.uint8)

    @cached_property
    def is_free(self) -> np.ndarray:
        """Whether a field has a distribution of its own in a class, of shape (fields, classes)."""
        return np.array([[role in each.free for each in self.classes] for role in self.roles])

    @cached_property
    def prior_m(self) -> np.ndarray:
        """The prior mean of m, of shape (fields, levels)."""
        unreliable = np.array([role.unreliable for role in self.settings])[:, None]
        return (1 - unreliable) * normalised(self.by_level("m")) + unreliable * normalised(self.by_level("u"))

    @cached_property
    def prior_u(self) -> np.ndarray:
        """The prior mean of u, of shape (fields, contexts, levels)."""
        u = normalised(self.by_level("u"))[:, None]
        pull = np.outer([kind.dependence for kind in self.types], _CONTEXT_PULL)[..., None]
        by_context = (1 - pull) * u + pull * self.prior_m[:, None]
        for field, role in enumerate(self.settings):
            if role.exact_u:
                by_context[field, 1:, EXACT] = role.exact_u
        return normalised(by_context)

    @cached_property
    def prior_own(self) -> np.ndarray:
        """The prior mean of the free distributions, of shape (fields, levels, classes)."""
        similarity = np.array([each.similarity for each in self.classes])
        own = similarity * self.prior_m[..., None] + (1 - similarity) * self.prior_u[:, 0, :, None]
        for field, index in np.argwhere(self.is_free):
            if self.settings[field].names_thing and self.types[field].comparison.statistics == "tfidf":
                own[field, :, index] = normalised(_SIMILAR_NAMES)
        return own

    @property
    def prior_shares(self) -> dict[str, np.ndarray]:
        """The prior mean of each learned share, of shape (fields,)."""
        fields = range(len(self.types))
        return {
            name: np.array([self.setting(prior, at) for at in fields]) for name, prior in PRIOR_SHARES.items()
        }

    def label(self, latent_class: LatentClass) -> str:
        return latent_class.people if self.is_about_people else latent_class.things

    def setting(self, settings: dict[Any, Any], field: int, default: Any = 0.0) -> Any:
        """Return what a latent class's settings say of a field's meaning, or else of its role."""
        return settings.get(self.types[field].meaning, settings.get(self.roles[field], default))

    def teaches(self, share: str) -> np.ndarray:
        """Return where a class's pairs count in estimating a learned share, of shape (fields, classes)."""
        named = [
            [self.setting(each.shares, at) == share for each in self.classes] for at in range(len(self.types))
        ]
        return np.array(named) & [each.teaches_shares for each in self.classes]

    def first_of(self, meaning: Meaning) -> int:
        return [kind.meaning for kind in self.types].index(meaning)

    def in_force(self, constraints: Iterable[AnyConstraint]) -> list[AnyConstraint]:
        return [each for each in constraints if each.name not in self.profile.exempt_from]

    def by_level(self, attribute: str) -> np.ndarray:
        """Return an attribute of each comparison level, of shape (fields, levels)."""
        return np.array([kind.comparison.by_level(attribute) for kind in self.types])
