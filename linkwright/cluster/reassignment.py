"""The last step of clustering: each row is weighed against its own group and those near it.

`fits` are edges from a row to a group, whose value is size(group) × the odds that they are one entity.
"""

import numpy as np

from linkwright.cluster.clusters import HOPELESS_ODDS, SURE, Clusters, Edges
from linkwright.cluster.group_score import GroupScorer
from linkwright.core.groups import Groups
from linkwright.core.keys import packed
from linkwright.core.pairs import Pairs

_MAX_BETWEEN = 0.499  # The highest score between two clusters, which stay apart at the cut-off of 0.5.


def membership_odds(
    scorer: GroupScorer,
    cluster: np.ndarray,
    plausible: Pairs,
    source_bits: np.ndarray,
    held: np.ndarray,
    masters: int,
) -> Edges:
    """Return the fits of each row with the rest of its own group, and with each group that it could join.

    A row has a bit in `source_bits` if its source is unique, and `held` has those of each group's rows.
    """
    groups = Groups.of(cluster, len(cluster))
    rivals = plausible[cluster[plausible.left] != cluster[plausible.right]]
    members = np.flatnonzero(groups.sizes[cluster] > 1)
    rows, partners = np.r_[members, rivals.left, rivals.right], np.r_[members, rivals.right, rivals.left]
    asked = Pairs.from_keys(packed(rows, cluster[partners]))
    row, group = asked.left, asked.right
    is_own = group == cluster[row]
    allowed = is_own | ((row >= masters) & ((source_bits[row] & held[group]) == 0))
    row, group, others = row[allowed], group[allowed], (groups.sizes[group] - is_own)[allowed]
    return Edges(row, group, scorer.odds(groups.with_singletons(), len(cluster) + row, group) * others)


def shared_by_closest(fits: Edges, pairs: Edges, cluster: np.ndarray) -> Edges:
    """Share a row's odds among the groups that it surely fits by its closest row in each, and by their sizes.

    A company's acronym or trading name lowers the mean over its rows, but makes it no less likely to hold a
    row than a sister firm with a single name. The row's odds of fitting any of them stay as they are.
    """
    row, group, odds = fits
    is_sure = odds > SURE / (1 - SURE)
    contested = np.flatnonzero(is_sure & (np.bincount(row[is_sure], minlength=len(cluster)) > 1)[row])
    if not len(contested):
        return fits
    row, group = row[contested], group[contested]
    keys = packed(row, group)
    pair_keys = packed(np.r_[pairs.one, pairs.other], cluster[np.r_[pairs.other, pairs.one]])
    place = np.minimum(np.searchsorted(keys, pair_keys), len(keys) - 1)
    is_contested = keys[place] == pair_keys
    closest = np.full(len(keys), HOPELESS_ODDS)
    np.maximum.at(closest, place[is_contested], np.r_[pairs.value, pairs.value][is_contested])
    weights = closest * (np.bincount(cluster)[group] - (group == cluster[row]))
    odds_per_weight = np.bincount(row, odds[contested]) / np.maximum(np.bincount(row, weights), HOPELESS_ODDS)
    shared = odds.copy()
    shared[contested] = weights * odds_per_weight[row]
    return fits._replace(value=shared)


def reassigned(grown: Clusters, fits: Edges, masters: int) -> Clusters:
    """Share each row's probability among the groups that it fits, and move it to where most of that lies.

    A row that fits two entities equally well then stands alone, and is not guessed into one.
    """
    before, rows, (row, group, odds) = grown.cluster, len(grown.cluster), fits
    sizes, is_own = np.bincount(before, minlength=rows), group == before[row]
    probability = odds / (1 + np.bincount(row, odds, rows))[row]
    membership = np.bincount(row[is_own], probability[is_own], rows)
    leaves = (membership < 0.5) & (sizes[before] > 1) & (np.arange(rows) >= masters)
    survives = np.bincount(before, ~leaves, rows) > 0
    moves = ~is_own & leaves[row] & (probability > 0.5) & survives[group] & (sizes[group] > 1)

    # A group keeps its old number as a label, and a row that leaves for no other gets one beyond those.
    label = np.where(leaves, rows + np.arange(rows), before)
    label[row[moves]], membership[row[moves]] = group[moves], probability[moves]
    first_row = np.full(2 * rows, rows, np.int32)  # Of each label. One that is left empty has `rows`.
    np.minimum.at(first_row, label, np.arange(rows, dtype=np.int32))
    cluster = first_row[label]
    is_alone = np.bincount(cluster, minlength=rows)[cluster] == 1
    membership[is_alone] = 0

    # What is left open lies between groups, and from each lone row to any group.
    lone = Edges(row, first_row[group], probability).take(is_alone[row])
    one = np.r_[first_row[grown.between.one], lone.one]
    other = np.r_[first_row[grown.between.other], lone.other]
    between = Edges(one, other, np.minimum(np.r_[grown.between.value, lone.value], _MAX_BETWEEN))
    between = between.take(np.maximum(one, other) < rows).strongest(rows)

    # Master rows may be duplicates of each other, so a second one counts even if it fits rather less well.
    bridges = Edges(row, group, np.minimum(probability**0.25, _MAX_BETWEEN))
    bridges = bridges.take((group < masters) & (cluster[row] != group) & (odds > 1))
    had_no_core = np.bincount(grown.core, minlength=rows)[grown.core] == 1
    weakest_join = np.where(leaves | had_no_core, 1, grown.weakest_join)
    return Clusters(cluster, membership, grown.core, weakest_join, between, bridges)
