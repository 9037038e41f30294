"""Each row's entity, at the job's cut-off and under its constraints.

The rows are clustered once: by the method if it forms entities itself, and otherwise here, by average
linkage. After that, only the entities that a constraint or the cut-off contradicts are altered.
"""

from typing import NamedTuple

import numpy as np

from linkwright.cluster.average_linkage import per_source
from linkwright.cluster.constraints import Constraints, LinkGraph, with_must_links
from linkwright.core.keys import first_with_same
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.scores import SURE_FROM, Scores
from linkwright.core.spill import set_aside
from linkwright.decide.thresholds import Bands
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

# The share of their pairs that must be links for two groups to join. In a transitive closure, any one does.
_MIN_SHARE_LINKED = {"average": 0.5, "transitive": 1e-30}


class ScoredPairs(NamedTuple):
    """The kept pairs, followed by the other reviewed ones. Each array has an item for each."""

    pairs: Pairs
    score: np.ndarray  # NaN: not among the kept pairs.
    above_level: np.ndarray  # It reaches the cut-off, and no reviewer or rule keeps its rows apart.
    held_back: np.ndarray  # One of its rows is new in an update, and fits several master rows.

    @property
    def is_link(self) -> np.ndarray:
        return self.above_level & ~self.held_back


def entities(
    inputs: Inputs,
    spec: Spec,
    scores: Scores,
    bands: Bands,
    scored: ScoredPairs,
    keys: np.ndarray,
    rank: np.ndarray,
) -> np.ndarray:
    """Return each row's entity, numbered from 0 in the order of their first rows.

    `keys` are the rows' fingerprints, and `rank` their places in the order that breaks ties.
    """
    scope, pairs = inputs.scope, scored.pairs
    graph = _link_graph(inputs, spec, scores, bands, scored, rank)
    unique = per_source(scores.unique, scope)
    unique[0] |= spec.keeps_masters_apart
    # A method that gives satellites has clustered each row together with its copies already.
    copies = (
        _linked_copies(inputs, keys, pairs[scored.above_level]) if scores.satellites is None else NO_PAIRS
    )
    constraints = Constraints(copies, inputs.different, unique)

    if scores.entity is None:
        first_row = graph.entities(constraints)
    else:
        is_contradicted = constraints.broken_by(scores.entity, scope)
        is_together = scores.entity[pairs.left] == scores.entity[pairs.right]
        is_contradicted[pairs.left[(is_together != scored.is_link) & ~np.isnan(scored.score)]] = True
        first_row = graph.repaired(scores.entity, np.flatnonzero(is_contradicted), constraints)
    if len(inputs.same):
        is_sure = scored.is_link & (scored.score >= SURE_FROM) if bands.probabilities else scored.is_link
        first_row = with_must_links(graph, first_row, inputs.same, pairs[is_sure], constraints)
    is_first = first_row == np.arange(scope.rows)
    return set_aside((np.cumsum(is_first, dtype=np.int32) - 1)[first_row])


def _link_graph(
    inputs: Inputs, spec: Spec, scores: Scores, bands: Bands, scored: ScoredPairs, rank: np.ndarray
) -> LinkGraph:
    """Return the pairs weighted by their probabilities, or else the links with a weight of 1 each."""
    pairs = scored.pairs
    if bands.probabilities and spec.grouping == "average":
        counted = ~scored.held_back & inputs.scope.contains(pairs.left, pairs.right) & ~np.isnan(scored.score)
        if counted.all():  # As is usual. A large job's pairs are then not copied.
            counted = slice(None)
        weight, cut = scored.score[counted], bands.lowest(bands.level)
    else:
        counted = scored.is_link
        weight, cut = np.ones(np.count_nonzero(counted)), _MIN_SHARE_LINKED[spec.grouping]
    return LinkGraph(inputs.scope, pairs[counted], weight, cut, scores.satellites, rank)


def _linked_copies(inputs: Inputs, keys: np.ndarray, links: Pairs) -> Pairs:
    """Return pairs that join all exact copies of a row within a source, where the links join two of them.

    Blocking compares only some of many copies with each other, too few for their mean to reach the cut-off.
    """
    content = keys + inputs.scope.source.astype(np.uint64)
    linked = content[links.left[content[links.left] == content[links.right]]]
    # Copies that a reviewer or a rule has spoken of are left to be clustered like any other rows.
    ruled = np.r_[inputs.same.left, inputs.same.right, inputs.different.left, inputs.different.right]
    rows = np.flatnonzero(np.isin(content, np.setdiff1d(linked, content[ruled])))
    return Pairs.of(rows[first_with_same(content[rows])], rows)
