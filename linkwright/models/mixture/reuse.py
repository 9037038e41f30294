"""Using what an earlier job learned: frozen, as a saved model, or as the priors of an update."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from linkwright.core.scope import Scope
from linkwright.encode.fields import Field
from linkwright.models.mixture.latent_classes import Trait
from linkwright.models.mixture.layout import Layout
from linkwright.models.mixture.model import Model
from linkwright.models.mixture.priors import Priors
from linkwright.models.mixture.roles import ROLES
from linkwright.models.mixture.serialise import pair_count, restore, usual_frequencies
from linkwright.models.mixture.term_frequency import Population
from linkwright.spec import Spec

# In an update, the earlier job counts as at most so many matches and new rows. It then decides how a few
# rows are scored, while a large file with errors of its own can still teach the model.
_MAX_MATCHES = 300
_NEW_ROWS = 100
_TRACE = 1e-9  # A level that a field can give never has a probability of nothing.


@dataclass(frozen=True)
class Earlier:
    described: dict[str, Any]
    fields: list[Field]  # This job's.
    places: dict[int, int]  # For each of those that the earlier model has too, its number there.
    frozen: bool

    @classmethod
    def of(cls, spec: Spec, fields: list[Field]) -> "Earlier | None":
        saved = spec.model or spec.earlier_model
        if saved is None or saved.method.name != spec.method.name:
            return None
        described: dict[str, Any] = saved.learned
        # A saved model's columns are in its own order. An update's may be fewer, or named otherwise.
        key = "column" if spec.model else "name"
        kinds, places = [field.type.name for field in fields], {}
        for index, field in enumerate(fields):
            alike = [at for at, other in enumerate(described["fields"]) if other["kind"] == field.type.name]
            same = [at for at in alike if described["fields"][at][key] == getattr(field, key)]
            if same or (len(alike) == kinds.count(field.type.name) == 1 and not ROLES[field.role].is_vague):
                places[index] = (same or alike)[0]
        return cls(described, fields, places, frozen=spec.model is not None)

    @cached_property
    def _model(self) -> Model:
        return restore(self.described)

    @cached_property
    def _pairs(self) -> float:
        return max(pair_count(self.described), 1)

    @cached_property
    def population(self) -> Population:
        usual = usual_frequencies(self.described)
        frequencies = {self.fields[index].name: usual[at] for index, at in self.places.items()}
        return Population(np.sqrt(2 * self._pairs), frequencies)

    def layout(self, found: Layout) -> Layout:
        """Return the layout with the dependence between fields that the earlier job saw."""
        earlier, here = self._model.layout, {at: index for index, at in self.places.items()}
        roles, parents, is_derived = list(found.roles), list(found.parents), list(found.is_derived)
        for index, at in self.places.items():
            own = [here[parent] for parent in earlier.parents[at] if parent in here]
            if own or self.frozen:
                roles[index], parents[index] = earlier.roles[at], own
                is_derived[index] = earlier.is_derived[at] and bool(own)
        needs = {need for each in earlier.classes + found.classes for need in each.needs}
        traits = needs & {Trait.RELIABLE_IDENTIFIER}
        return Layout.of(found.types, roles, parents, is_derived, traits)

    def priors(self, default: Priors, scope: Scope) -> Priors:
        """Return the default priors with the earlier job's pairs added to them."""
        layout, earlier = default.layout, self._model
        counts = earlier.prior * self._pairs
        matches = min(counts[earlier.layout.is_match].sum(), _MAX_MATCHES)
        u_pairs = np.array([_NEW_ROWS * scope.sizes[0], matches, matches])[:, None]
        m, u, own = default.m.copy(), default.u.copy(), default.own.copy()
        shares = {name: values.copy() for name, values in default.shares.items()}
        per_row = default.pairs_per_row.copy()
        for index, at in self.places.items():
            m[index] += matches * earlier.m[at]
            u[index] += u_pairs * earlier.u[at]
            for name in shares:
                shares[name][index] = earlier.shares[name][at]
            for latent, there in self._classes(layout).items():
                own[index, :, latent] += min(counts[there], _MAX_MATCHES) * earlier.own[at, :, there]
        for latent, there in self._classes(layout).items():
            if latent:
                per_row[latent] = counts[there] / self.population.rows
        # A list that had no duplicates may well be sent people who are in it.
        per_row = np.where(layout.is_match, np.maximum(per_row, default.pairs_per_row), per_row)
        return replace(default, m=m, u=u, own=own, shares=shares, pairs_per_row=per_row)

    def model(self, default: Model, pairs: float) -> Model:
        """Return the saved model for this job's fields. A field that it lacks keeps the default parameters.

        The prior is the saved one, so a pair scores alone as it did in a batch. In longer lists than the
        model was fitted to, it shrinks so that each row is expected to have as many matches as it had.
        """
        earlier, classes = self._model, self._classes(default.layout)
        m, u, own = default.m.copy(), default.u.copy(), default.own.copy()
        typical, max_factors = default.typical.copy(), default.max_factors.copy()
        for index, at in self.places.items():
            m[index], u[index] = earlier.m[at] + _TRACE * m[index], earlier.u[at] + _TRACE * u[index]
            typical[index], max_factors[index] = earlier.typical[at], earlier.max_factors[at]
            for latent, there in classes.items():
                own[index, :, latent] = earlier.own[at, :, there]
        prior = np.array([latent.per_row for latent in default.layout.classes])
        prior *= self.population.rows / self._pairs
        prior[list(classes)] = earlier.prior[list(classes.values())]
        prior[1:] *= min(np.sqrt(self._pairs / max(pairs, 1)), 1)
        prior[0] = max(1 - prior[1:].sum(), earlier.prior[0])
        return replace(default, m=m, u=u, own=own, typical=typical, max_factors=max_factors, prior=prior)

    def _classes(self, layout: Layout) -> dict[int, int]:
        """Return, for each class that the earlier model has too, its number there."""
        earlier = self._model.layout.classes
        return {index: earlier.index(each) for index, each in enumerate(layout.classes) if each in earlier}
