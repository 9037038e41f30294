"""Comparing pairs of rows, field by field, into one byte each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.models.auto import graders, grades
from linkwright.models.auto.grades import SCALE_OF_KIND, STEPS
from linkwright.models.method import Arrays
from linkwright.pairs import Pairs
from linkwright.prepare.fields import Field
from linkwright.prepare.names import full_forms
from linkwright.prepare.strings import Strings
from linkwright.prepare.vectors import Vectors, cosines
from linkwright.prepare.world_names import of_one_sex
from linkwright.threads import in_parallel, slices

_GRADERS = {
    "given": graders.WORD,
    "word": graders.WORD,
    "code": graders.CODE,
    "email": graders.EMAIL,
    "date": graders.DATE,
    "address": graders.ADDRESS,
    "organisation": graders.TEXT,
    "text": graders.TEXT,
    "numerals": graders.NUMERALS,
}
# Fields that people fill in the wrong way round.
_MIXED_UP = ({"given_name", "middle_name", "surname"}, {"address"}, {"phone"}, {"email"})
_NEAR_NUMBERS = [0.01, 0.04, 0.15]  # Shares of all rows that lie between two numbers.
_NUMBER_GRADES = np.array([grades.TYPO, grades.CLOSE, grades.ALIKE, grades.DIFFERENT], np.uint8)
_NO_COSINES = np.empty(0, np.float32)
_CHUNK = 50_000
_KnownNames = tuple[np.ndarray, Pairs, np.ndarray, np.ndarray]


def with_numerals(fields: list[Field]) -> list[Field]:
    """A thing's name is compared twice: as text, and by the numbers in it."""
    return fields + [
        replace(field, name=f"{field.name} (numbers)", kind="numerals", vectors=None)
        for field in fields
        if field.role == "name" and pc.any(pc.match_substring_regex(field.values.arrow(), r"\d")).as_py()
    ]


@dataclass(frozen=True)
class Comparer:
    fields: list[Field]

    def outcomes(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """uint8, a row for each pair and a column for each field."""
        found = np.empty((len(left), len(self.fields)), np.uint8)
        _ = self._hashes, self._known_names  # Made once, before the threads start.

        def compare(part: slice) -> None:
            for index in range(len(self.fields)):
                found[part, index] = self._field(index, left[part], right[part])
            if self._names:
                self._uncross_names(found[part], left[part], right[part])

        in_parallel(compare, slices(len(left), _CHUNK))
        return found

    def _field(self, index: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        field = self.fields[index]
        x, y, scale = field.codes[left], field.codes[right], SCALE_OF_KIND[field.kind]
        if scale not in _GRADERS:
            grade = np.full(len(x), grades.DIFFERENT, np.uint8)
            if field.positions is not None:
                grade = _NUMBER_GRADES[
                    np.searchsorted(_NEAR_NUMBERS, abs(field.positions[x] - field.positions[y]))
                ]
            grade[x == y] = grades.EXACT
            return grade * STEPS * ((x > 0) & (y > 0))
        likeness = _NO_COSINES if field.vectors is None else cosines(field.vectors, x, y)
        outcome = graders.grade_values(_GRADERS[scale], field.values, x, field.values, y, likeness)
        if scale == "given":
            self._regrade_names(outcome, index, x, y)
        for other in self._mixed_up_with(index):
            apart = np.flatnonzero(is_apart(outcome))
            mine, theirs = self._hashes[index], self._hashes[other]
            crossed = mine[left[apart]] == theirs[right[apart]]
            if "middle_name" in (field.kind, self.fields[other].kind):
                back = mine[right[apart]] == theirs[left[apart]]
                if field.kind == "middle_name":  # One name in another column is counted there, and only once.
                    outcome[apart[crossed != back]] = grades.MISSING
                crossed = crossed & back if field.kind == "middle_name" else crossed | back
            outcome[apart[crossed]] = (grades.PART if scale in ("code", "email") else grades.SWAPPED) * STEPS
        return outcome

    def _uncross_names(self, found: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
        """Regrade the pairs in which one row has its given name and surname the wrong way round.

        If only one name is found across, it is taken for the surname, so that relatives stay relatives.
        """
        given, surname = self._names
        at = np.flatnonzero(is_apart(found[:, given]) | (found[:, given] == 0))
        at = at[is_apart(found[at, surname]) | (found[at, surname] == 0)]
        one, other = self._hashes[given], self._hashes[surname]
        across = [(one[x[at]] == other[y[at]]) & (one[x[at]] > 0) for x, y in ((left, right), (right, left))]
        at = at[across[0] | across[1]]
        first, last = self.fields[given], self.fields[surname]
        crosswise = [
            graders.grade_values(
                graders.WORD, first.values, first.codes[x[at]], last.values, last.codes[y[at]], _NO_COSINES
            )
            for x, y in ((left, right), (right, left))
        ]
        rest = np.where(crosswise[0] == grades.EXACT * STEPS, crosswise[1], crosswise[0])
        alike = np.isin(rest // STEPS, [grades.EXACT, grades.TYPO, grades.CLOSE, grades.PART])
        found[at, given], found[at, surname] = (
            np.where(alike, grades.SWAPPED * STEPS, rest),
            grades.SWAPPED * STEPS,
        )

    def _regrade_names(self, outcome: np.ndarray, index: int, x: np.ndarray, y: np.ndarray) -> None:
        known, related, initial, sex = self._known_names[index]
        outcome[(x == y) & initial[x]] = grades.INITIAL * STEPS
        both = np.flatnonzero(known[x] & known[y] & (x != y))
        alike = np.isin(outcome[both] // STEPS, [grades.TYPO, grades.CLOSE, grades.PART])
        outcome[both[alike]] = grades.NAMESAKE * STEPS
        outcome[both[related.contains(x[both], y[both])]] = grades.VARIANT * STEPS
        # Paul and Paula are far more often a couple than a slip.
        outcome[(sex[x] * sex[y] < 0) & (outcome != grades.DIFFERENT * STEPS)] = grades.ALIKE * STEPS

    def _mixed_up_with(self, index: int) -> list[int]:
        kinds = next((kinds for kinds in _MIXED_UP if self.fields[index].kind in kinds), ())
        return [
            other
            for other, field in enumerate(self.fields)
            if other != index and field.kind in kinds and {index, other} != set(self._names)
        ]

    @cached_property
    def _names(self) -> tuple[int, ...]:
        """The given name's field and the surname's, if there are both."""
        kinds = [field.kind for field in self.fields]
        return (
            (kinds.index("given_name"), kinds.index("surname"))
            if {"given_name", "surname"} <= set(kinds)
            else ()
        )

    @cached_property
    def _hashes(self) -> dict[int, np.ndarray]:
        mixed = [
            (i, field) for i, field in enumerate(self.fields) if i in self._names or self._mixed_up_with(i)
        ]
        return {index: field.values.hashes().astype(np.uint32)[field.codes] for index, field in mixed}

    @cached_property
    def _known_names(self) -> dict[int, _KnownNames]:
        return {i: _known_names(field) for i, field in enumerate(self.fields) if field.kind == "given_name"}


def is_apart(outcome: np.ndarray) -> np.ndarray:
    return (outcome == grades.DIFFERENT * STEPS) | (outcome == grades.ALIKE * STEPS)


def _known_names(field: Field) -> _KnownNames:
    """Which values are known names, which pairs of them are forms of one name, which are initials, and
    each one's sex as 1, -1 or 0."""
    values, forms = field.values.arrow(), full_forms()
    known, male, female = (
        pc.is_in(values, pa.array(list(names), pa.large_string())).to_numpy(zero_copy_only=False)
        for names in (forms, *of_one_sex())
    )
    families: dict[str, list[int]] = {}
    for code, name in zip(np.flatnonzero(known).tolist(), values.filter(known).to_pylist(), strict=True):
        for form in forms[name]:
            families.setdefault(form, []).append(code)
    related = np.array(
        [(x, y) for codes in families.values() for x in codes for y in codes if x < y], np.int32
    )
    return (
        known,
        Pairs.of(*related.reshape(-1, 2).T),
        field.values.lengths == 1,
        male.astype(np.int8) - female,
    )


def pack(fields: list[Field]) -> tuple[Arrays, list[dict]]:
    """Fields as the arrays and JSON of a plan."""
    arrays: Arrays = {}
    for index, field in enumerate(fields):
        named = {"chars": field.values.chars, "ends": field.values.starts, "codes": field.codes}
        named |= {} if field.vectors is None else field.vectors._asdict()
        named |= {} if field.positions is None else {"positions": field.positions}
        arrays |= {f"{index}.{name}": array for name, array in named.items()}
    return arrays, [{"name": f.name, "column": f.column, "kind": f.kind, "role": f.role} for f in fields]


def unpack(arrays: Arrays, described: list[dict]) -> list[Field]:
    return [
        Field(
            **facts,
            values=Strings(arrays[f"{index}.chars"], arrays[f"{index}.ends"]).frozen(),
            codes=arrays[f"{index}.codes"],
            vectors=Vectors(*(arrays[f"{index}.{name}"] for name in Vectors._fields))
            if f"{index}.norms" in arrays
            else None,
            positions=arrays.get(f"{index}.positions"),
        )
        for index, facts in enumerate(described)
    ]
