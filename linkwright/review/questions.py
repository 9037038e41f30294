"""Review by group: one question for two groups of rows, in place of one for each pair between them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.components import components
from linkwright.core.groups import Groups
from linkwright.core.pairs import Pairs, pair_keys, ranges
from linkwright.core.scores import Scores
from linkwright.decide.classify import Decided
from linkwright.decide.thresholds import Bands
from linkwright.evaluate.costs import LINK
from linkwright.review.comparisons import comparison_texts
from linkwright.review.queue import most_useful_first
from linkwright.review.suspects import suspects
from linkwright.sources.decisions import APART, WEAK_LINK
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.tables.cells import TEXT, concatenated, is_filled, words_at

MAX_GROUP_ROWS = 200  # Of each side, that are shown and that an answer names.


@dataclass(frozen=True)
class Questions:
    """What to ask a reviewer. Each array has an item for each question, in the order to ask them."""

    pair: np.ndarray  # The position of the pair that stands for it.
    asked: pa.Array  # Why: `APART`, `WEAK_LINK`, or what makes its entity suspect.
    pattern: pa.Array  # How that pair's columns compare, in words. Empty for a suspect entity.
    pairs: np.ndarray  # How many pairs that need a look it answers.
    # For each side, its rows, of which the first is the pair's own, and their full number.
    rows: tuple[pa.Array, pa.Array]
    sizes: tuple[np.ndarray, np.ndarray]

    @property
    def columns(self) -> dict[str, pa.Array | np.ndarray]:
        """The columns that the table `questions` has after those of `links`."""
        named = {"#asked": self.asked, "#pattern": self.pattern, "#pairs": self.pairs}
        codes = self.pattern.dictionary_encode().indices.to_numpy()
        named["#alike"] = np.where(is_filled(self.pattern), np.bincount(codes)[codes], 1)
        for side, rows, sizes in zip("ab", self.rows, self.sizes, strict=True):
            named |= {f"#rows_{side}": rows, f"#size_{side}": sizes}
        return named


def questions(inputs: Inputs, spec: Spec, scores: Scores, decided: Decided, bands: Bands) -> Questions:
    """Return the suspect entities, and then the doubtful pairs by the two groups that they lie between.

    Those groups are entities. Within one entity, they are the parts that sure links hold together.
    """
    left, right, rows = decided.left, decided.right, len(decided.entity)
    found = suspects(inputs, spec, scores, decided)
    doubtful = most_useful_first(decided, bands)
    is_sure = (decided.decision == LINK) & ((decided.score >= bands.sure_from) | decided.confirmed)
    part = components(rows, left[is_sure], right[is_sure])

    def groups_of(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the groups of each pair's rows. Entities are numbered first, then parts, then rows."""
        one, other = left[pairs], right[pairs]
        is_inside = decided.entity[one] == decided.entity[other]
        is_taught = np.isin(pairs, decided.questions)  # The model asks about these two rows themselves.
        first, second = (
            np.select([is_taught, is_inside], [2 * rows + row, rows + part[row]], decided.entity[row])
            for row in (one, other)
        )
        return first, second

    one, other = groups_of(doubtful)
    answered = Pairs.of(*groups_of(np.flatnonzero(decided.review >= 0)))
    # A suspect entity's own question comes first, and changes what else there is to ask within it.
    waits = (one >= rows) & np.isin(decided.entity[left[doubtful]], [each.entity for each in found])
    is_open = (one != other) & ~answered.contains(one, other) & ~waits
    doubtful, one, other = doubtful[is_open], one[is_open], other[is_open]
    _, first, counts = np.unique(pair_keys(one, other), return_index=True, return_counts=True)
    order = np.argsort(first)
    pair, one, other = (each[first[order]] for each in (doubtful, one, other))

    label = np.r_[decided.entity, rows + part, 2 * rows + np.arange(rows)] if len(pair) else np.empty(0, int)
    groups = Groups.of(label, 3 * rows)
    sides = [
        _side(groups, group, ends[pair], rows, [each.sides[at] for each in found])
        for at, (group, ends) in enumerate(((one, left), (other, right)))
    ]
    is_inside = decided.entity[left[pair]] == decided.entity[right[pair]]
    return Questions(
        pair=np.r_[np.array([each.pair for each in found], np.int64), pair],
        asked=_after([each.why for each in found], words_at([APART, WEAK_LINK], is_inside.astype(int))),
        pattern=_after([""] * len(found), _patterns(scores, pair, is_inside)),
        pairs=np.r_[np.ones(len(found), np.int64), counts[order]],
        rows=(sides[0][0], sides[1][0]),
        sizes=(sides[0][1], sides[1][1]),
    )


def patterns_in(questions: pa.Table) -> list[dict[str, Any]]:
    """Return each `pattern` with the `lines` of its questions and their `pairs`, the commonest first."""
    table = questions.select(["#pattern", "#pairs"]).append_column("line", [np.arange(len(questions))])
    table = table.filter(pc.not_equal(table["#pattern"], ""))
    groups = table.group_by("#pattern", use_threads=False).aggregate([("line", "list"), ("#pairs", "sum")])
    named = groups.rename_columns({"#pattern": "pattern", "line_list": "lines", "#pairs_sum": "pairs"})
    return sorted(named.to_pylist(), key=lambda each: -len(each["lines"]))


def _after(first: list[str], rest: pa.Array) -> pa.Array:
    return pa.concat_arrays([pa.array(first, TEXT), rest])


def _side(
    groups: Groups, group: np.ndarray, firsts: np.ndarray, rows: int, suspected: list[np.ndarray]
) -> tuple[pa.Array, np.ndarray]:
    """Return one side's rows and sizes: the suspects', and then these groups', led by the rows `firsts`."""
    sizes = groups.sizes[group]
    listed = np.minimum(sizes, MAX_GROUP_ROWS)
    members = groups.members[ranges(groups.starts[group], listed)] % rows
    owner, offsets = np.repeat(np.arange(len(group)), listed), np.r_[0, np.cumsum(listed)]
    # That row changes places with the first member, or takes its place if the list was cut short.
    is_first = members == firsts[owner]
    members[is_first] = members[offsets[owner[is_first]]]
    members[offsets[:-1]] = firsts
    lists = pa.ListArray.from_arrays(offsets.astype(np.int32), members.astype(np.int32))
    first = pa.array([each[:MAX_GROUP_ROWS] for each in suspected], lists.type)
    return pa.concat_arrays([first, lists]), np.r_[np.array(list(map(len, suspected)), np.int64), sizes]


def _patterns(scores: Scores, pairs: np.ndarray, is_inside: np.ndarray) -> pa.Array:
    """Return how each pair's columns compare, as in "Not linked. surname: same; born: one digit apart"."""
    start = words_at(["Not linked.", "Linked."], is_inside.astype(int))
    return pc.utf8_rtrim(concatenated(start, " ", comparison_texts(scores, pairs, "; ")), " ")
