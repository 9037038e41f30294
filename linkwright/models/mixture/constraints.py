"""The constraints on the model's parameters, gathered from the types, the roles and the latent classes."""

from dataclasses import dataclass

import numpy as np

from linkwright.levels.comparison import ALIKE, DIFFERENT, LEVELS, OVERLAP, TYPO, WITHIN
from linkwright.levels.constraints import Constraint, FixedAtPrior, MaxRatio
from linkwright.models.mixture.latent_classes import RELIABLE_IDENTIFIER, MaxPairs
from linkwright.models.mixture.layout import Layout
from linkwright.schema.types.address import ADDRESS
from linkwright.schema.types.identifier import IDENTIFIER

# A person with another name can be known only by something else that identifies them.
_NO_RENAMING = MaxRatio(DIFFERENT, 5e-4)
# Things that are alike but for a reliable identifier are siblings far more often than one thing.
# The same start is no sign of a slip: it is the maker's or the publisher's part.
_FEW_WRONG_IDENTIFIERS = [MaxRatio(ALIKE, 0.01), MaxRatio(DIFFERENT, 0.01)]
# In a list of addresses, strangers are no more often one slip apart than the very same. Nothing else tells
# EM that a heap of such pairs is matches.
_FEW_RESPELT_ADDRESSES = MaxRatio(TYPO, 1)


class ThinningTail:
    """Strangers grow steadily rarer as names grow more similar, so a heap of very similar names is matches.

    With a name as the only field, nothing else tells the two apart. The lowest bands, which hold hardly any
    matches, show how fast strangers thin out.
    """

    MIN_RATE, MAX_RATE = 0.2, 0.6  # The share of strangers that remains from one band to the next.

    def apply(self, values: np.ndarray, prior: np.ndarray) -> None:
        rate = np.clip(np.sqrt(values[OVERLAP + 2] / values[OVERLAP]), self.MIN_RATE, self.MAX_RATE)
        for level in range(OVERLAP + 1, LEVELS):
            values[level] = min(
                values[level], (rate if level > OVERLAP + 2 else self.MAX_RATE) * values[level - 1]
            )
        for level, band in ((WITHIN + 1, OVERLAP + 4), (WITHIN + 2, OVERLAP + 5), (TYPO, LEVELS - 2)):
            values[level] = min(values[level], values[band])


@dataclass(frozen=True)
class Constraints:
    layout: Layout
    on_m: list[list[Constraint]]  # For each field.
    on_u: list[list[Constraint]]
    max_pairs: list[MaxPairs | None]  # For each class.

    @classmethod
    def of(cls, layout: Layout, censored: tuple[int, ...] = ()) -> "Constraints":
        """Gather the constraints. A disagreement in a `censored` field was taken to mean a non-match."""
        can_vouch = not {"birth", "place", "contact", "personal"}.isdisjoint(layout.roles)
        is_reliable = any(RELIABLE_IDENTIFIER in each.needs for each in layout.classes)
        identifier = layout.types.index(IDENTIFIER) if is_reliable else None
        on_m: list[list[Constraint]] = []
        on_u: list[list[Constraint]] = []
        for field, (kind, role) in enumerate(zip(layout.types, layout.roles, strict=True)):
            on_m.append([FixedAtPrior(DIFFERENT)] if field in censored else [])
            on_m[field] += [_NO_RENAMING] if field in censored and not can_vouch else []
            on_m[field] += [] if layout.has_only_names else kind.m_constraints
            on_m[field] += _FEW_WRONG_IDENTIFIERS if field == identifier else []
            on_u.append([_FEW_RESPELT_ADDRESSES] if role == "name" and kind == ADDRESS else [])
        if layout.has_only_names and layout.types[0].comparison.statistics == "tfidf":
            on_u[0].append(ThinningTail())
        max_pairs = [
            (each.max_pairs_by_name_alone if layout.has_only_names else None) or each.max_pairs
            for each in layout.classes
        ]
        return cls(layout, on_m, on_u, max_pairs)

    def apply(
        self, m: np.ndarray, u: np.ndarray, own: np.ndarray, class_pairs: np.ndarray, rows: float
    ) -> None:
        """Change the estimates of an M-step in place. `class_pairs` has the number of pairs in each class."""
        if self.layout.is_about_titles:
            # Look-alikes grow rarer as titles grow more similar. Otherwise their class could settle on the
            # matches that one source writes in its own way.
            title = own[self.layout.roles.index("name")]
            for level in range(OVERLAP + 5, LEVELS):
                title[level] = np.minimum(title[level], ThinningTail.MAX_RATE * title[level - 1])
        for field in range(len(m)):
            for constraint in self.on_m[field]:
                constraint.apply(m[field], self.layout.prior_m[field])
            for constraint in self.on_u[field]:
                for context in range(u.shape[1]):
                    constraint.apply(u[field, context], self.layout.prior_u[field, context])
        unbounded = dict(zip((each.name for each in self.layout.classes), class_pairs, strict=True))
        for index, bound in enumerate(self.max_pairs):
            if bound:
                limit = bound.ratio * unbounded.get(bound.of, 0) + bound.per_row * (rows + bound.spare_rows)
                class_pairs[index] = min(class_pairs[index], limit)
