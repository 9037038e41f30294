"""How much more columns agree in rows that clearly match than in rows that are paired by chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np

from linkwright.core.keys import equal_keys, packed
from linkwright.schema.clear_pairs import clear_pairs
from linkwright.schema.infer import TypedTable
from linkwright.schema.row_words import RowWords

# One thing to compare, as the names of the columns that hold it in each source. A source may have none.
Aligned = tuple[tuple[str, ...], ...]

MIN_PAIRS = 8  # Fewer pairs say nothing about a column.
_MIN_HELD = 0.5  # The kappa from which a column counts as a part of another.
_MAX_OWN_ROWS = 400  # So many rows are paired with themselves.


class Agreement(NamedTuple):
    kappa: float  # Cohen's kappa: 0 for agreement as by chance, and 1 for agreement in every pair.
    pairs: int  # Those in which both rows hold a value.
    error: float  # The standard error of kappa, if the columns agree only by chance.

    @classmethod
    def of(cls, matched: np.ndarray, shuffled: np.ndarray) -> "Agreement":
        """Compare the similarities of matching rows with those of shuffled rows. NaN stands for a blank.

        kappa = (mean(matched) - mean(shuffled)) / (1 - mean(shuffled))
        """
        matched, shuffled = matched[~np.isnan(matched)], shuffled[~np.isnan(shuffled)]
        if not len(matched):
            return cls(0, 0, 1)
        expected, spread = (float(shuffled.mean()), float(shuffled.std())) if len(shuffled) else (0, 0)
        room = max(1 - expected, 0.05)
        error = spread / room * (1 / len(matched) + 1 / max(len(shuffled), 1)) ** 0.5
        return cls((float(matched.mean()) - expected) / room, len(matched), error)

    @property
    def is_known(self) -> bool:
        return self.pairs >= MIN_PAIRS

    def exceeds(self, kappa: float) -> bool:
        """Return whether the agreement is above `kappa`, and too high to be luck."""
        return self.is_known and self.kappa > max(kappa, 3 * self.error)


@dataclass(frozen=True)
class Overlap:
    """The weight of the words that each cell of a pair's left row shares with each cell of its right row."""

    shared: np.ndarray  # Of shape (pairs, left columns, right columns).
    left: np.ndarray  # The weight of all of each cell's words, of shape (pairs, left columns).
    right: np.ndarray

    @classmethod
    def of(cls, words: RowWords, left: np.ndarray, right: np.ndarray, widths: tuple[int, int]) -> "Overlap":
        (one, pair), (other, other_pair) = words.items_of(left), words.items_of(right)
        at, other_at = equal_keys(packed(pair, words.word[one]), packed(other_pair, words.word[other]))

        def totals(items: np.ndarray, places: tuple[np.ndarray, ...], *shape: int) -> np.ndarray:
            found = np.zeros((len(left), *shape), np.float32)
            np.add.at(found, places, words.weights[words.word[items]])
            return found

        return cls(
            totals(one[at], (pair[at], words.column[one[at]], words.column[other[other_at]]), *widths),
            totals(one, (pair, words.column[one]), widths[0]),
            totals(other, (other_pair, words.column[other]), widths[1]),
        )

    def flipped(self) -> "Overlap":
        return Overlap(self.shared.transpose(0, 2, 1), self.right, self.left)

    def similarity(self, x: list[int], y: list[int], *, of_left: bool = False) -> np.ndarray:
        """Return each pair's cosine of joined columns, or the share `of_left` that the right ones hold."""
        shared = self.shared[:, x][:, :, y].sum(axis=(1, 2))
        left, right = self.left[:, x].sum(axis=1), self.right[:, y].sum(axis=1)
        whole = left if of_left else np.sqrt(left * right)
        return np.minimum(shared / np.where(left * right > 0, whole, np.nan), 1)

    def mean_cosines(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each two columns' mean cosine, and the number of pairs in which both hold a value."""
        left, right = (np.where(each > 0, each, np.inf) ** -0.5 for each in (self.left, self.right))
        pairs = np.einsum("px,py->xy", np.sign(left), np.sign(right))
        return np.einsum("pxy,px,py->xy", self.shared, left, right) / np.maximum(pairs, 1), pairs


@dataclass(frozen=True)
class PairedRows:
    """Pairs of rows of two sources, or of one, beside the same left rows with shuffled partners."""

    left_names: list[str]
    right_names: list[str]
    matched: Overlap
    shuffled: Overlap

    @classmethod
    def of(
        cls, words: RowWords, sources: tuple[int, int], left: np.ndarray, right: np.ndarray
    ) -> "PairedRows":
        names = [words.names[source] for source in sources]
        widths = len(names[0]), len(names[1])
        # Rows are in the order of their hashes, so one that lies further on is a random row.
        start, size = words.scope.starts[sources[1]], max(words.scope.sizes[sources[1]], 1)
        others = np.concatenate(
            [start + (right - start + max(size * step // 7, 1)) % size for step in (2, 3)]
        )
        shuffled = Overlap.of(words, np.tile(left, 2), others, widths)
        return cls(names[0], names[1], Overlap.of(words, left, right, widths), shuffled)

    def flipped(self) -> "PairedRows":
        return PairedRows(self.right_names, self.left_names, self.matched.flipped(), self.shuffled.flipped())

    def similarities(
        self, left: Sequence[str], right: Sequence[str], *, of_left: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return `Overlap.similarity` of the named columns for the pairs, and for the shuffled pairs."""
        x = [at for at, name in enumerate(self.left_names) if name in left]
        y = [at for at, name in enumerate(self.right_names) if name in right]
        matched = self.matched.similarity(x, y, of_left=of_left)
        return matched, self.shuffled.similarity(x, y, of_left=of_left)

    def containment(self, parts: Sequence[str], whole: Sequence[str]) -> Agreement:
        """Return how far the words of the left row's `parts` are found in the right row's `whole`."""
        return Agreement.of(*self.similarities(parts, whole, of_left=True))

    @cached_property
    def kappas(self) -> dict[tuple[str, str], float]:
        """The agreement of each left column with each right one, shrunk towards 0 where pairs are few."""
        matched, pairs = self.matched.mean_cosines()
        shuffled, _ = self.shuffled.mean_cosines()
        unshrunk = np.maximum(matched - shuffled, 0) / np.maximum(1 - shuffled, 0.2)
        kappas = unshrunk * pairs / (pairs + MIN_PAIRS)
        return {
            (x, y): kappa
            for x, row in zip(self.left_names, kappas.tolist(), strict=True)
            for y, kappa in zip(self.right_names, row, strict=True)
        }


class Evidence:
    """What the rows of a job's sources say about their columns."""

    def __init__(self, sources: list[TypedTable], within: tuple[bool, ...]) -> None:
        self._words = RowWords.of(sources, within)
        self.matches = {
            between: PairedRows.of(self._words, between, *rows)
            for between, rows in clear_pairs(self._words).items()
        }
        self._own_rows: dict[int, PairedRows] = {}

    def between(self, one: int, other: int) -> PairedRows:
        """Return the clear pairs with their left rows in `one` source. There may be none."""
        if (other, one) in self.matches:
            return self.matches[other, one].flipped()
        none = np.empty(0, int)
        return self.matches.get((one, other)) or PairedRows.of(self._words, (one, other), none, none)

    def own_rows(self, source: int) -> PairedRows:
        """Return rows paired with themselves, which show the columns that repeat each other."""
        if source not in self._own_rows:
            scope = self._words.scope
            rows = scope.starts[source] + np.arange(min(scope.sizes[source], _MAX_OWN_ROWS))
            self._own_rows[source] = PairedRows.of(self._words, (source, source), rows, rows)
        return self._own_rows[source]

    def similarities(self, column: Aligned) -> tuple[np.ndarray, np.ndarray]:
        """Return a column's similarity in all the clear pairs, and in the shuffled pairs."""
        found = [rows.similarities(column[one], column[other]) for (one, other), rows in self.matches.items()]
        return _concatenated(found)

    def containment(self, part: Aligned, whole: Aligned) -> float:
        """Return how far a row's `whole` holds the words of its own `part`, at most over the sources."""
        kappas = (
            self.own_rows(source).containment(names, whole[source]).kappa
            for source, names in enumerate(part)
            if names and whole[source]
        )
        return max(kappas, default=0)

    def is_held_elsewhere(self, part: Aligned, whole: Aligned) -> bool:
        """Return whether one source's `whole` holds what matching rows of another keep apart as `part`."""
        return any(
            self.between(one, other).containment(names, whole[other]).exceeds(_MIN_HELD)
            for one, other in permutations(range(len(part)), 2)
            if (names := part[one]) and whole[other]
        )

    def shares_words(self, column: Aligned) -> bool:
        """Return whether any word is found in this column of more than one source."""
        words, found = self._words, []
        for source, names in enumerate(column):
            places = [at for at, name in enumerate(words.names[source]) if name in names]
            is_own = (words.scope.source[words.row] == source) & np.isin(words.column, places)
            found.append(np.unique(words.word[is_own]))
        return bool((np.bincount(np.concatenate(found)) > 1).any())

    def crossing(self, part: Aligned, whole: Aligned) -> Agreement:
        """Return how far a row's `whole` holds the words of a matching row's `part`."""
        found = [
            paired.similarities(part[left], whole[right], of_left=True)
            for (one, other), rows in self.matches.items()
            for paired, left, right in ((rows, one, other), (rows.flipped(), other, one))
        ]
        return Agreement.of(*_concatenated(found))


def _concatenated(similarities: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    matched, shuffled = zip((np.empty(0), np.empty(0)), *similarities, strict=True)
    return np.concatenate(matched), np.concatenate(shuffled)
