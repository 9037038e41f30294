"""Must-link and cannot-link constraints, which alter only the entities that break them.

An array of entities holds, for each row, the first row of its entity.
"""

from dataclasses import dataclass, replace

import numpy as np

from linkwright.cluster.average_linkage import average_linkage
from linkwright.core.components import components
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope


@dataclass(frozen=True)
class Constraints:
    must_link: Pairs
    cannot_link: Pairs
    unique: np.ndarray  # For each source, whether an entity may hold only one of its rows.

    def broken_by(self, entity: np.ndarray, scope: Scope) -> np.ndarray:
        """Return whether each row's entity holds a cannot-link pair, or two rows of a unique source."""
        is_broken = np.zeros(scope.rows, bool)
        if self.unique.any():
            is_broken = (scope.counts(entity, scope.rows)[self.unique] > 1).any(axis=0)
        together = self.cannot_link[entity[self.cannot_link.left] == entity[self.cannot_link.right]]
        is_broken[entity[together.left]] = True
        return is_broken[entity]


@dataclass(frozen=True)
class LinkGraph:
    """The weighted pairs from which entities are formed. The fields are arguments of `average_linkage`."""

    scope: Scope
    pairs: Pairs
    weight: np.ndarray
    cut: float
    satellites: np.ndarray | None
    rank: np.ndarray

    def entities(self, constraints: Constraints) -> np.ndarray:
        """Cluster every row."""
        return average_linkage(
            self.scope,
            self.pairs.left,
            self.pairs.right,
            self.weight,
            self.cut,
            same=constraints.must_link,
            different=constraints.cannot_link,
            unique=tuple(constraints.unique),
            satellites=self.satellites,
            rank=self.rank,
        )

    def repaired(self, entity: np.ndarray, rows: np.ndarray, constraints: Constraints) -> np.ndarray:
        """Return the entities with those around some `rows` formed again, and all others as they were.

        Those are the entities that a chain of links and must-link pairs connects with any of the rows.
        """
        if not len(rows):
            return entity
        links, must_link = self.pairs[self.weight >= self.cut], constraints.must_link
        ends = entity[np.r_[links.left, must_link.left]], entity[np.r_[links.right, must_link.right]]
        component = components(self.scope.rows, *ends)[entity]
        is_open = np.isin(component, component[rows], kind="table")
        is_inside = is_open[self.pairs.left] & is_open[self.pairs.right]
        graph = replace(self, pairs=self.pairs[is_inside], weight=self.weight[is_inside])
        return np.where(is_open, graph.entities(constraints), entity)


def with_must_links(
    graph: LinkGraph, entity: np.ndarray, confirmed: Pairs, sure: Pairs, constraints: Constraints
) -> np.ndarray:
    """Return the entities with the rows of each `confirmed` pair together.

    A row that moves takes along the rows of its entity that it has `sure` links with. A mean over the joined
    rows would otherwise leave them behind. They do stay behind where moving would break a constraint.
    """
    joining = confirmed[entity[confirmed.left] != entity[confirmed.right]]
    if not len(joining):
        return entity
    moved = np.r_[joining.left, joining.right]
    companions = sure[np.isin(sure.left, moved) | np.isin(sure.right, moved)]
    companions = companions[entity[companions.left] == entity[companions.right]]
    wanted = confirmed | companions
    is_broken = constraints.broken_by(components(graph.scope.rows, wanted.left, wanted.right), graph.scope)
    must_link = constraints.must_link | confirmed | companions[~is_broken[companions.left]]
    return graph.repaired(entity, moved, replace(constraints, must_link=must_link))
