"""Gathering the declared constraints on m, u and the classes, and applying them after an M-step."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from linkwright.levels.constraints import Constraint
from linkwright.models.mixture.latent_classes import MaxPairs
from linkwright.models.mixture.layout import Layout


@dataclass(frozen=True)
class Constraints:
    """Those on the M-step's estimates. `bayes_factors` applies those on the factors."""

    layout: Layout
    on_m: list[list[Constraint]]  # For each field.
    on_u: list[Constraint]  # This and the next are for a field that names a thing.
    on_own: list[Constraint]
    max_pairs: list[MaxPairs | None]  # For each class.

    @classmethod
    def of(cls, layout: Layout, from_labels: Mapping[int, tuple[Constraint, ...]] = {}) -> "Constraints":
        """Gather the constraints. Those that the weak labels put on m are given by field."""
        on_m = [[*from_labels.get(at, ()), *kind.m_constraints] for at, kind in enumerate(layout.types)]
        for latent_class in layout.classes:
            for meaning, constraints in latent_class.on_m.items():
                on_m[layout.first_of(meaning)] += constraints
        return cls(
            layout,
            [layout.in_force(own) for own in on_m],
            layout.in_force(layout.profile.on_u),
            layout.in_force(layout.profile.on_own),
            [layout.profile.max_pairs.get(each.name, each.max_pairs) for each in layout.classes],
        )

    def apply(
        self, m: np.ndarray, u: np.ndarray, own: np.ndarray, class_pairs: np.ndarray, rows: float
    ) -> None:
        """Change the estimates of an M-step in place. `class_pairs` has the number of pairs in each class."""
        layout = self.layout
        for field, role in enumerate(layout.settings):
            for constraint in self.on_m[field]:
                constraint.apply(m[field], layout.prior_m[field])
            if not role.names_thing:
                continue
            for constraint, context in product(self.on_u, range(u.shape[1])):
                constraint.apply(u[field, context], layout.prior_u[field, context])
            for constraint, index in product(self.on_own, np.flatnonzero(layout.is_free[field]).tolist()):
                constraint.apply(own[field, :, index], layout.prior_own[field, :, index])
        unbounded = dict(zip((each.name for each in layout.classes), class_pairs, strict=True))
        for index, bound in enumerate(self.max_pairs):
            if bound:
                limit = bound.ratio * unbounded.get(bound.of, 0) + bound.per_row * (rows + bound.spare_rows)
                class_pairs[index] = min(class_pairs[index], limit)
