"""Splitting an entity without losing what was decided about its rows before."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from linkwright.core.components import components
from linkwright.core.pairs import Pairs
from linkwright.sources.decisions import Decision, RowName, Verdict, split


def split_keeping_decisions(
    part: Sequence[int],
    rest: Sequence[int],
    same: Pairs,
    different: Pairs,
    names_of: Callable[[Sequence[int]], list[RowName]],
    by: str,
) -> list[Decision]:
    """The decisions that part an entity's rows `part` from its `rest`. `same` and `different` hold so far.

    A join or a split is recorded against one row that stands for several. When that row leaves, what was
    said through it is said again of the others.
    """
    restated = _restated(list(part), list(rest), same, different)
    rows = sorted({*part, *rest, *(row for one, other, _ in restated for row in (one, other))})
    name = dict(zip(rows, names_of(rows), strict=True))
    return split([name[row] for row in part], [name[row] for row in rest], by) + [
        Decision(a=name[one], b=name[other], verdict=verdict, by=by) for one, other, verdict in restated
    ]


def _restated(
    part: list[int], rest: list[int], same: Pairs, different: Pairs
) -> list[tuple[int, int, Verdict]]:
    members = {*part, *rest}
    row_count = 1 + max(*members, int(same.right.max(initial=0)))
    before = components(row_count, same.left, same.right).tolist()
    staying = same[~np.isin(same.left, part) & ~np.isin(same.right, part)]
    after = components(row_count, staying.left, staying.right).tolist()

    # The groups that reviewers joined and this split cuts, each with its first row on either side.
    first_leaving = {before[row]: row for row in reversed(part)}
    pieces: dict[int, dict[int, int]] = defaultdict(dict)
    for row in rest:
        if before[row] in first_leaving:
            pieces[before[row]].setdefault(after[row], row)
    restated: list[tuple[int, int, Verdict]] = []
    first_staying = {}
    for group, rows in pieces.items():
        first_staying[group], *others = rows.values()
        restated += [(first_staying[group], row, "same") for row in others]

    leaving = set(part)
    for pair in zip(different.left.tolist(), different.right.tolist(), strict=True):
        for inside, outside in (pair, pair[::-1]):
            if inside in members and outside not in members and before[inside] in first_staying:
                other_side = first_staying if inside in leaving else first_leaving
                restated.append((other_side[before[inside]], outside, "different"))
    return list(dict.fromkeys(restated))
