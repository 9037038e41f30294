"""Conditions that compare a cell of one row with another cell or with a value: `b.died < a.enrolled`."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.candidates.key_values import Key, bare_name
from linkwright.core.hashing import hash_rows
from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.progress import SILENT, Progress
from linkwright.rules.grammar import DISTANCES, Relation, Term
from linkwright.rules.placeholders import find_placeholders, type_of
from linkwright.rules.quantities import Quantities, as_dates, as_numbers
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, DateOrder, SourceColumn, Spec
from linkwright.tables.cells import TEXT, text, whole
from linkwright.text.dates import tell_order
from linkwright.text.vocabulary import compared_cells, rewritten

_SAMPLED = 200  # Distinct values that tell whether a column holds dates or numbers.
_MAX_EXACT_LENGTH = 15  # A longer number is a code, since a float would lose its last digits.
_LOOKS_LIKE_DATE = r"\d+\W+\w+\W+\d+|^\d{4}-\d\d$|\pL{3,}\W+\d{4}|\pL{3,}\W+\d+\pL*\W+\d\d|^\d\d?\pL{3}\d\d"


@dataclass(frozen=True)
class Operand:
    """What one term stands for in each row. Where it names a file, the rows of the others have nothing."""

    inputs: Inputs
    spec: Spec
    term: Term
    side: int  # Which of the pair's two rows it is read from.
    column: Column | None  # None: the term is a value.

    @classmethod
    def of(cls, inputs: Inputs, spec: Spec, term: Term, side: int) -> "Operand":
        return cls(inputs, spec, term, side, None if term.is_value else _column(inputs, spec, term))

    @cached_property
    def cells(self) -> pa.Array:
        """Each row's cell, empty for a placeholder. A value is a single cell."""
        if self.column is None:
            return pa.array([self.term.text], TEXT)
        cells = whole(compared_cells(self.inputs, self.column))
        return pc.if_else(find_placeholders(self.inputs, self.spec, self.column).rows, text(""), cells)

    @cached_property
    def sample(self) -> pa.Array:
        distinct = pc.unique(self.cells)
        return distinct.filter(pc.not_equal(distinct, ""))[:_SAMPLED]

    @cached_property
    def holds(self) -> str:
        """What most of its cells are: "dates", "numbers" or "text"."""
        sample = self.sample
        is_named_date = self.column is not None and type_of(self.column, sample).is_date
        is_numbers = 2 * as_numbers(sample).count > len(sample)
        look_like_dates = 2 * pc.match_substring_regex(sample, _LOOKS_LIKE_DATE).true_count > len(sample)
        if (is_named_date or (look_like_dates and not is_numbers)) and self.can_be_dates:
            return "dates"
        return "numbers" if is_numbers else "text"

    @property
    def can_be_dates(self) -> bool:
        return 2 * as_dates(self.sample, None).count >= len(self.sample)

    def quantities(self, as_kind: str) -> Quantities:
        """Read each file's cells on their own, as one may write 1.250,00 and another 1,250.00."""
        parts = [
            as_dates(cells, self._date_order(source, cells) or "day-first")
            if as_kind == "dates"
            else as_numbers(cells)
            for source, cells in enumerate(self._by_source)
        ]
        return Quantities(np.concatenate([p.low for p in parts]), np.concatenate([p.high for p in parts]))

    def date_notes(self) -> list[str]:
        """Say which order was assumed, if the dates could be read either way."""
        return [
            f"A rule reads the dates in {self.term.text} as day-first, though they could be read either way."
            for source, cells in enumerate(self._by_source)
            if self.column and self._date_order(source, cells) is None
        ]

    def date_orders(self) -> dict[str, DateOrder]:
        """Return the order that each file's own dates show, as `Spec.rule_date_orders` holds it."""
        told = [(source, *tell_order(cells)) for source, cells in enumerate(self._by_source)]
        return {
            f"{SOURCE_NAMES[source]}.{bare_name(self.term.text)}": order
            for source, order, is_assumed in told
            if self.column and self.column.names_in(source) and not is_assumed
        }

    def _date_order(self, source: int, cells: pa.Array) -> DateOrder | None:
        """Go by the column's setting, then these cells, then all the file's, and then any other file's."""
        if self.column and (chosen := self.column.in_source(source).date_order):
            return chosen
        order, is_assumed = tell_order(cells)
        if not is_assumed:
            return order
        known, name = self.spec.rule_date_orders, bare_name(self.term.text)
        orders = (known.get(f"{letter}.{name}") for letter in (SOURCE_NAMES[source], *SOURCE_NAMES))
        return next(filter(None, orders), None)

    @property
    def _by_source(self) -> list[pa.Array]:
        return [self.cells] if self.column is None else self.inputs.scope.split(self.cells)


@dataclass(frozen=True)
class RelationCondition:
    """A `Relation` over a job's rows. An empty cell, a placeholder or too partial a date never meets it."""

    relation: Relation
    one: Operand
    other: Operand

    @classmethod
    def of(cls, inputs: Inputs, spec: Spec, relation: Relation, letters: list[str]) -> "RelationCondition":
        """Bind a relation to the rows. Each of the whole rule's `letters` stands for one row of a pair."""
        one, other = relation.one, relation.other
        sides = [letters.index(term.source) if term.source else None for term in (one, other)]
        # A term with no letter is read from whichever row the other term is not read from.
        first, second = sides
        if first is None:
            first = 1 if second == 0 else 0
        if second is None:
            second = 0 if one.is_value else 1 - first
        if sides == [None, None] and bare_name(one.text) != bare_name(other.text):
            # In "buried < baptised" each name stands for its own file, even if the two columns are paired.
            names = {bare_name(one.text), bare_name(other.text)}
            spec = spec.replace(
                columns=[each for each in spec.columns if not names <= _bare_names(inputs, each)]
            )
        return cls(relation, Operand.of(inputs, spec, one, first), Operand.of(inputs, spec, other, second))

    @property
    def columns(self) -> list[Column]:
        return [operand.column for operand in (self.one, self.other) if operand.column]

    @cached_property
    def kind(self) -> str:
        """How the cells are read: as "dates", "numbers" or "text"."""
        relation = self.relation
        operands = [each for each in (self.one, self.other) if len(each.sample)]
        held = {each.holds for each in operands}
        if relation.operator in ("=", "!=") and not relation.amount:
            if held == {"dates"}:
                return "dates"
            return "numbers" if all(_are_exact_numbers(each.sample) for each in operands) else "text"
        return "dates" if relation.unit or "dates" in held else "numbers"

    def check(self) -> None:
        """Refuse to put cells in order if most of them are neither dates nor numbers."""
        wanted = {"dates": "dates", "numbers": "dates or numbers"}.get(self.kind)
        for each in (self.one, self.other):
            is_unreadable = each.holds == "text" or (self.kind == "dates" and not each.can_be_dates)
            if wanted and len(each.sample) and is_unreadable:
                shown = repr(each.sample[0].as_py()[:40])
                found = f"{shown} is none"
                if each.column:
                    found = f"{each.term.text} holds values such as {shown}"
                raise InputError(f"The condition {self.relation} needs {wanted}, and {found}.")

    @cached_property
    def _values(self) -> tuple[Quantities, Quantities]:
        """Both operands for every row. Texts are numbered, so that equal ones have equal numbers."""
        operands = self.one, self.other
        if self.kind == "text":
            codes = Key.of_cells(pa.chunked_array(map(self._texts, operands)), "").codes
            numbers = np.split(np.where(codes > 0, codes, np.nan), [len(self.one.cells)])
            read = [Quantities(each, each) for each in numbers]
        else:
            read = [each.quantities(self.kind) for each in operands]
        rows = self.one.inputs.scope.rows
        one, other = (each if len(each.low) == rows else each[np.zeros(rows, int)] for each in read)
        return one, other

    def _texts(self, operand: Operand) -> pa.Array:
        """Return an operand's cells. A value goes through the vocabulary, as the cells beside it do."""
        if operand.column:
            return operand.cells
        return rewritten(operand.cells, operand.inputs.vocabulary, self.columns[0])

    @cached_property
    def _bounds(self) -> tuple[Quantities, Quantities]:
        """The second operand with the amount taken off, and added."""
        other, amount, unit = self._values[1], self.relation.amount, self.relation.unit
        return other.plus(-amount, unit), other.plus(amount, unit)

    @cached_property
    def codes(self) -> np.ndarray:
        """Rows with equal codes are treated alike."""
        return hash_rows(_bits(bound) for each in self._values for bound in (each.low, each.high))

    def equal_codes(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Return what each row of a pair must match in the other, with 0 for nothing, if it asks for that."""
        if self.relation.operator != "=" or len(self.columns) < 2 or self.one.side == self.other.side:
            return None
        values = self._values[0].low, self._bounds[1].low
        one, other = (np.where(np.isnan(each), 0, _bits(each) + np.uint64(1)) for each in values)
        return (one, other) if self.one.side == 0 else (other, one)

    def notes(self) -> list[str]:
        return [*self.one.date_notes(), *self.other.date_notes()] if self.kind == "dates" else []

    def holds(self, left: np.ndarray, right: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
        """Return whether it holds for each pair, with `left` as the rule's first row."""
        rows, operator = (left, right), self.relation.operator
        one, other = self._values[0][rows[self.one.side]], self._bounds[1][rows[self.other.side]]
        if operator in DISTANCES:
            lower = self._bounds[0][rows[self.other.side]]
            if operator == "within":
                return (one.low >= lower.high) & (one.high <= other.low)
            return (one.high < lower.low) | (one.low > other.high)
        if operator == "=":
            return (one.low == other.low) & (one.high == other.high)
        if operator == "!=":
            return (one.high < other.low) | (one.low > other.high)
        earlier, later = (one, other) if "<" in operator else (other, one)
        return earlier.high <= later.low if "=" in operator else earlier.high < later.low


def _are_exact_numbers(cells: pa.Array) -> bool:
    is_short = pc.max(pc.utf8_length(cells)).as_py() <= _MAX_EXACT_LENGTH
    return is_short and as_numbers(cells).count == len(cells)


def _bits(numbers: np.ndarray) -> np.ndarray:
    return (numbers + 0.0).view(np.uint64)  # Adding 0 makes -0 the same as 0.


def _bare_names(inputs: Inputs, column: Column) -> set[str]:
    return {bare_name("".join(column.names_in(at))) for at in range(len(inputs.tables))}


def _column(inputs: Inputs, spec: Spec, term: Term) -> Column:
    """Return where the files that the term is about hold its column, under that or a paired name."""
    count, wanted = len(inputs.tables), bare_name(term.text)
    sources = list(range(count))
    if term.source and count > 1:  # In one file, the letters only tell a pair's two rows apart.
        if term.source not in inputs.scope.names:
            raise InputError(f"A rule names {term}, and this job has no file {term.source.upper()}.")
        sources = [SOURCE_NAMES.index(term.source)]
    paired = next((each for each in spec.columns if wanted in _bare_names(inputs, each)), None)
    places = [SourceColumn()] * max(count, 3)  # Only a column of three files may be missing from some.
    for source in sources:
        table = inputs.tables[source]
        own = table.find(term.text) or next((n for n in table.columns if bare_name(n) == wanted), None)
        if paired and (own is None or paired.names_in(source) == (own,)):
            places[source] = paired.in_source(source)
        elif own:
            places[source] = SourceColumn(names=(own,))
        if spec.truth_column and table.find(spec.truth_column) in places[source].names:
            raise InputError(f"{term.text} holds the truth, so no rule can use it.")
    if not any(place.names for place in places):
        try:
            inputs.tables[sources[0]].column(term.text)
        except InputError as error:
            is_plain_word = not term.source and re.fullmatch(r"[\w ]+", term.text)
            raise InputError(f"{error} A value needs quotes." if is_plain_word else str(error)) from None
    return Column.of(places, kind=paired.kind if paired else None)
