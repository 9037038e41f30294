"""Comparing pairs of rows by the comparison levels of each field's type."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from linkwright.core.pairs import Pairs
from linkwright.core.threads import in_parallel, slices
from linkwright.encode.fields import Field, first_of
from linkwright.levels import kernels
from linkwright.levels.comparison import (
    CLOSE,
    EXACT,
    LEVELS,
    MISSING,
    PART,
    STEPS,
    SWAPPED,
    TYPO,
    CompareCodes,
    is_apart,
    level_of,
)
from linkwright.schema.meanings import Meaning
from linkwright.spec import Column

_PAIRS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Comparisons:
    """The outcomes of a job's candidates, followed by those of a weighted sample of all other pairs."""

    left: np.ndarray
    right: np.ndarray
    outcomes: np.ndarray  # uint8 of shape (pairs, fields).
    sample_weights: np.ndarray  # How many pairs each sampled pair stands for.

    @cached_property
    def candidates(self) -> Pairs:
        count = len(self.outcomes) - len(self.sample_weights)
        return Pairs(self.left[:count], self.right[:count])


@dataclass(frozen=True)
class LevelComparer:
    fields: list[Field]

    def outcomes(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Compare row `left[i]` with row `right[i]`. Return uint8 of shape (pairs, fields)."""
        found = np.empty((len(left), len(self.fields)), np.uint8)
        compare_codes, _ = self._compare_codes, self._hashes  # Both are made before the threads start.

        def compare(part: slice) -> None:
            one, other = left[part], right[part]
            for index, field in enumerate(self.fields):
                outcomes = compare_codes[index](field.codes[one], field.codes[other])
                for partner in self._swap_partners(index):
                    self._find_swapped(outcomes, index, partner, one, other)
                found[part, index] = outcomes
            if self._names:
                self._uncross_names(found[part], one, other)

        in_parallel(compare, slices(len(left), _PAIRS_AT_ONCE))
        return found

    def in_words(self, outcomes: np.ndarray, columns: tuple[Column, ...]) -> pa.Table:
        """Return the labels of these outcomes, as one dictionary column for each compared column."""
        described = []
        for index, column in enumerate(columns):
            own = [(at, field) for at, field in enumerate(self.fields) if field.column == index]
            combined = np.zeros(len(outcomes), np.int64)
            for at, _ in own:
                combined = combined * LEVELS + level_of(outcomes[:, at])
            encoded = pa.array(combined).dictionary_encode()
            fields = [field for _, field in own]
            texts = [_labels(number, fields, column) for number in encoded.dictionary.to_pylist()]
            described.append(pa.DictionaryArray.from_arrays(encoded.indices, pa.array(texts, pa.string())))
        return pa.Table.from_arrays(described, [column.label for column in columns])

    def _find_swapped(
        self, outcomes: np.ndarray, index: int, partner: int, left: np.ndarray, right: np.ndarray
    ) -> None:
        """Give a better level to the pairs whose value of one field stands in the `partner` field."""
        own, other = self.fields[index].type, self.fields[partner].type
        is_unmatched = is_apart(outcomes)
        if own.is_nearly_unique:  # The other row may have its only phone number under Business Phone.
            is_unmatched |= (outcomes == MISSING) & (self.fields[index].codes[left] > 0)
        mine, theirs, apart = self._hashes[index], self._hashes[partner], np.flatnonzero(is_unmatched)
        crossed = mine[left[apart]] == theirs[right[apart]]
        if Meaning.MIDDLE_NAME in (own.meaning, other.meaning) or self.fields[index].role == "name":
            # Either row may have the alias.
            crossed_back = mine[right[apart]] == theirs[left[apart]]
            if own.meaning is Meaning.MIDDLE_NAME:  # A name in another column is counted only there.
                outcomes[apart[crossed != crossed_back]] = MISSING
                crossed &= crossed_back
            else:
                crossed |= crossed_back
        outcomes[apart[crossed]] = own.swapped_level * STEPS

    def _uncross_names(self, found: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
        """Compare again the pairs in which one row has its given name and surname the wrong way round.

        If only one name is found across, it is taken for the surname, so that relatives stay relatives.
        """
        given, surname = self._names
        at = np.flatnonzero(is_apart(found[:, given]) | (found[:, given] == MISSING))
        at = at[is_apart(found[at, surname]) | (found[at, surname] == MISSING)]
        one, other, directions = self._hashes[given], self._hashes[surname], ((left, right), (right, left))
        across = [(one[x[at]] == other[y[at]]) & (one[x[at]] > 0) for x, y in directions]
        at = at[across[0] | across[1]]
        if not len(at):
            return
        first, last = self.fields[given], self.fields[surname]
        crosswise = [
            kernels.compare_values(
                kernels.WORD, first.values, first.codes[x[at]], last.values, last.codes[y[at]]
            )
            for x, y in directions
        ]
        other_name = np.where(crosswise[0] == EXACT * STEPS, crosswise[1], crosswise[0])
        is_alike = np.isin(level_of(other_name), [EXACT, TYPO, CLOSE, PART])
        found[at, given] = np.where(is_alike, SWAPPED * STEPS, other_name)
        found[at, surname] = SWAPPED * STEPS

    def _swap_partners(self, index: int) -> list[int]:
        """Return the other fields in which a value of this one may stand."""
        own = self.fields[index]
        if own.metric or not own.type.swap_group:
            return []
        return [
            other
            for other, field in enumerate(self.fields)
            if other != index
            and field.type.swap_group == own.type.swap_group
            and not field.metric
            and {index, other} != set(self._names)
        ]

    @cached_property
    def _compare_codes(self) -> list[CompareCodes]:
        return in_parallel(lambda field: field.type.comparison.prepare(field.compared_values), self.fields)

    @cached_property
    def _names(self) -> tuple[int, ...]:
        """The given name's field and the surname's, if there are both and their levels are their own."""
        places = [first_of(self.fields, each) for each in (Meaning.GIVEN_NAME, Meaning.SURNAME)]
        found = tuple(at for at in places if at is not None and not self.fields[at].metric)
        return found if len(found) == 2 else ()

    @cached_property
    def _hashes(self) -> dict[int, np.ndarray]:
        """Each row's value as a hash, for the fields whose values may stand in another field."""
        return {
            index: field.values.hashes().astype(np.uint32)[field.codes]
            for index, field in enumerate(self.fields)
            if index in self._names or self._swap_partners(index)
        }


def _labels(combined: int, fields: list[Field], column: Column) -> str:
    """Return the labels of the levels of one column's fields, which are the digits of `combined`."""
    labels = []
    for field in reversed(fields):
        combined, level = divmod(combined, LEVELS)
        part = field.name.removeprefix(column.label).strip(" ()")
        if level != MISSING:
            label = field.type.comparison.label(level)
            labels.append(f"{part}: {label}" if part else label)
    return "; ".join(reversed(labels)) or "missing"
