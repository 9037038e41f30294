"""What new and withdrawn decisions change in a stored result.

The touched rows are finalised twice, by the same code as the whole job: with the decisions that the stored
result holds, and with today's. The first must give the stored entities, which shows that nothing outside
those rows has a say. The second gives the new lines.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright import pipeline
from linkwright.amend.patches import Patch, Redone, Stored, patches
from linkwright.amend.touched import (
    MAX_TOUCHED_ROWS,
    Linkage,
    inputs_among,
    scores_among,
    touched_rows,
    with_context,
)
from linkwright.core.pairs import Pairs
from linkwright.core.scores import SURE_FROM
from linkwright.decide.thresholds import Bands
from linkwright.results.result import Result
from linkwright.results.summary import counts_of
from linkwright.sources.decisions import Decision, key_text, read_decisions
from linkwright.sources.edits import Edit
from linkwright.spec import Spec
from linkwright.tables.table import Table

DecisionJson = Mapping[str, Any]  # A `Decision` as it is dumped. Only those that matter are parsed.


@dataclass(frozen=True)
class Amendment:
    tables: dict[str, Patch]
    counts: dict[str, int]  # To add to the summary's.


@dataclass(frozen=True)
class Change:
    """How today's decisions differ from those in a stored result."""

    stored: pa.Table  # Its table `decisions`.
    current: Sequence[DecisionJson]
    added: list[int]  # Positions in `current`.
    withdrawn: list[int]  # Lines of `stored`.

    @classmethod
    def between(cls, stored: pa.Table, current: Sequence[DecisionJson]) -> "Change":
        fields = ("key_a", "id_a", "key_b", "id_b", "verdict", "reviewed_at")
        held = list(zip(*(stored[name].to_pylist() for name in fields), strict=True))
        now = [
            (d["a"]["key"], d["a"]["id"], d["b"]["key"], d["b"]["id"], d["verdict"], d["at"]) for d in current
        ]
        both = set(held) & set(now)
        added, withdrawn = ([at for at, one in enumerate(each) if one not in both] for each in (now, held))
        return cls(stored, current, added, withdrawn)

    @property
    def keys(self) -> np.ndarray:
        """The fingerprints of the rows that the changed decisions are about."""
        texts = [self.current[at][side]["key"] for at in self.added for side in "ab"]
        texts += [self.stored[f"key_{side}"][line].as_py() for line in self.withdrawn for side in "ab"]
        return np.unique(np.array([int(text[1:], 16) for text in texts], np.uint64))


def amend(
    spec: Spec,
    stored: Stored,
    linkage: Linkage,
    change: Change,
    fetch: Callable[[int, np.ndarray], Table],
    edits: Sequence[Edit] = (),
) -> Amendment | None:
    """Return the effect of a change, or None if only redoing the whole result can tell it.

    `fetch` takes a source, and row numbers within it.
    """
    # The ids of an update, and its returning rows, depend on the whole master list.
    if spec.kind == "update" or not 0 < len(change.added) + len(change.withdrawn) <= MAX_TOUCHED_ROWS:
        return None
    bands, keys = _bands(spec, stored.summary), change.keys
    one, other = (change.stored[side].to_numpy() for side in ("#a", "#b"))
    is_placed = (one >= 0) & (other >= 0)
    lowest = min(bands.lowest(bands.level), bands.lowest(bands.review_from))
    touched = touched_rows(linkage, keys, Pairs.of(one[is_placed], other[is_placed]), lowest)
    if touched is None or not np.isin(keys, linkage.keys[touched]).all():
        return None

    sizes = [source["rows"] for source in stored.summary["inputs"]]
    rows = with_context(touched, sizes)
    inputs = replace(inputs_among(rows, spec, sizes, fetch), edits=tuple(edits))
    scores = scores_among(linkage, touched, rows)

    def finalised(decisions: list[Decision]) -> Result:
        return pipeline.finalise(pipeline.with_decisions(inputs, spec, decisions), spec, scores, bands=bands)

    held = change.stored.filter(np.isin(one, touched) | np.isin(other, touched)).drop_columns(["#a", "#b"])
    before = Redone(finalised(read_decisions(Table("decisions", held))), rows, touched)
    if not before.has_entities(linkage.entity):
        return None
    named = {key_text(key) for key in linkage.keys[touched].tolist()}
    today = [Decision.parse(d) for d in change.current if d["a"]["key"] in named or d["b"]["key"] in named]
    after = replace(before, result=finalised(today))

    added = {Decision.parse(change.current[at]) for at in change.added}
    earlier, later = counts_of(before.result), counts_of(after.result)
    return Amendment(
        patches(stored, linkage.entity, before, after, added, change.withdrawn),
        {name: int(count - earlier[name]) for name, count in later.items()},
    )


def _bands(spec: Spec, summary: Mapping[str, Any]) -> Bands:
    """Return the stored result's cut-offs, which were chosen from all its pairs."""
    has_usual_bands = summary["probabilities"] and not (spec.costs or spec.actions or spec.error_bounds)
    return Bands(
        summary["probabilities"],
        summary["level"],
        summary["chosen_by"],
        summary["review_from"],
        SURE_FROM if has_usual_bands else 0,
    )
