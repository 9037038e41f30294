"""The steps that reshape a table. They keep every row, in its order."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, StringConstraints, field_validator

from linkwright.errors import InputError
from linkwright.progress import SILENT, Progress
from linkwright.spec import Frozen
from linkwright.tables.cells import TEXT, concatenated, is_filled, text, whole
from linkwright.tables.limits import MAX_CELL_CHARACTERS, check_columns, long_cell
from linkwright.tables.table import Table, name_key
from linkwright.text import dates
from linkwright.text.address_parser import ADDRESS_PARTS, written_address_parts
from linkwright.text.name_parser import NAME_PARTS, written_name_parts
from linkwright.transform.formats import (
    SPELLINGS,
    DecimalMark,
    date_order,
    decimal_mark,
    iso_dates,
    numbers,
    respelt,
)

MAX_STEPS = 40
_AT_ONCE = 20_000  # Values split between reports of progress.
_PREPARING = "Preparing the rows"
Columns = dict[str, pa.Array]
NewName = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00-\x1f]{1,200}$")]
Bound = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f]{0,40}$")]


class _OnColumn(Frozen):
    column: str

    @property
    def replaced(self) -> tuple[str, ...]:
        """The columns that give way to what `made` returns."""
        return (self.column,)

    @property
    def needs_fitting(self) -> bool:
        """Whether what the step does to a cell depends on the column's other cells."""
        return False

    def fitted(self, values: pa.Array) -> Self:
        """Return the step with what it left open decided by these values, which are the whole column's."""
        return self

    def made(self, table: Table, progress: Progress) -> Columns:
        raise NotImplementedError

    def _cells(self, table: Table) -> pa.Array:
        return whole(table.column(self.column))


class Split(_OnColumn):
    action: Literal["split-name", "split-address"]

    def __str__(self) -> str:
        return f"Split the {self.action.removeprefix('split-')} in {self.column} into parts"

    def made(self, table: Table, progress: Progress) -> Columns:
        names, split = _SPLITS[self.action]
        distinct = self._cells(table).dictionary_encode()
        if any(table.find(name) not in (None, table.find(self.column)) for name in names):
            names = tuple(f"{self.column}_{name}" for name in names)
        columns: list[list[pa.Array]] = [[] for _ in names]
        for start in range(0, len(distinct.dictionary), _AT_ONCE):
            progress.advance(start / len(distinct.dictionary), _PREPARING)
            for column, cells in zip(columns, split(distinct.dictionary.slice(start, _AT_ONCE)), strict=True):
                column.append(cells)
        return {
            name: whole(pa.chunked_array(pieces, TEXT)).take(distinct.indices)
            for name, pieces in zip(names, columns, strict=True)
        }


_SPLITS: dict[str, tuple[tuple[str, ...], Callable[[pa.Array], list[pa.Array]]]] = {
    "split-name": (tuple(NAME_PARTS), written_name_parts),
    "split-address": (tuple(ADDRESS_PARTS), written_address_parts),
}


class Join(_OnColumn):
    action: Literal["join"] = "join"
    others: tuple[str, ...] = Field(min_length=1, max_length=10)
    name: NewName
    separator: Literal[" ", ", ", "-", ""] = " "

    def __str__(self) -> str:
        return f"Join {' + '.join(self.replaced)} as {self.name}"

    @property
    def replaced(self) -> tuple[str, ...]:
        return (self.column, *self.others)

    def made(self, table: Table, progress: Progress) -> Columns:
        joined, *others = (pc.utf8_trim_whitespace(whole(table.column(name))) for name in self.replaced)
        for cells in others:
            either_empty = pc.or_(pc.equal(joined, ""), pc.equal(cells, ""))
            joined = concatenated(joined, pc.if_else(either_empty, "", text(self.separator)), cells)
        if (pc.max(pc.utf8_length(joined)).as_py() or 0) > MAX_CELL_CHARACTERS:
            raise long_cell("once joined", self.name)
        return {self.name: joined}


class Rename(_OnColumn):
    action: Literal["rename"] = "rename"
    name: NewName

    def __str__(self) -> str:
        return f"Rename {self.column} to {self.name}"

    def made(self, table: Table, progress: Progress) -> Columns:
        return {self.name: self._cells(table)}


class Remove(_OnColumn):
    action: Literal["remove"] = "remove"

    def __str__(self) -> str:
        return f"Remove {self.column}"

    def made(self, table: Table, progress: Progress) -> Columns:
        return {}


class Standardise(_OnColumn):
    action: Literal["standardise"] = "standardise"
    spelling: str

    @field_validator("spelling")
    @classmethod
    def _known(cls, spelling: str) -> str:
        if spelling not in SPELLINGS:
            raise ValueError(f"choose from {', '.join(SPELLINGS)}.")
        return spelling

    def __str__(self) -> str:
        return f"Standardise {self.column}: {SPELLINGS[self.spelling][0]}"

    @property
    def needs_fitting(self) -> bool:
        return self.spelling in ("date", "number")

    def fitted(self, values: pa.Array) -> Self:
        way = date_order(values) if self.spelling == "date" else decimal_mark(values)
        return self.replace(spelling=f"{self.spelling}-{way}")

    def made(self, table: Table, progress: Progress) -> Columns:
        return {self.column: respelt(self._cells(table), self.spelling)}


class Flag(_OnColumn):
    """Adds a column that says what is wrong with each filled cell outside the range, ends included in it."""

    action: Literal["flag"] = "flag"
    holds: Literal["number", "date"] = "number"
    order: dates.Order | None = None
    mark: DecimalMark | None = None
    lowest: Bound = ""  # Empty: no bound.
    highest: Bound = ""
    clear: bool = False  # Move a flagged value into its flag, so that no job compares it.

    def __str__(self) -> str:
        bounds = [
            f"{side} {bound}" for side, bound in (("below", self.lowest), ("above", self.highest)) if bound
        ]
        faults = " or ".join([*bounds, f"not a {self.holds}"])
        verb = "Flag and clear" if self.clear else "Flag"
        return f"{verb} {self.column} where it is {faults}"

    @property
    def needs_fitting(self) -> bool:
        return (self.order if self.holds == "date" else self.mark) is None

    def fitted(self, values: pa.Array) -> Self:
        if self.holds == "date":
            return self.replace(order=date_order(values))
        return self.replace(mark=decimal_mark(values))

    def made(self, table: Table, progress: Progress) -> Columns:
        cells = self._cells(table)
        written = pc.utf8_trim_whitespace(cells)
        values, low, high = self._read(written), self._bound(self.lowest), self._bound(self.highest)
        if low > high:
            raise InputError(f"{self.lowest} is above {self.highest}. Swap them.")
        unread = np.isnan(values) & is_filled(written)
        fault = np.select([unread, values < low, values > high], [1, 2, 3])
        low_word, high_word = ("too early", "too late") if self.holds == "date" else ("too low", "too high")
        flags = pa.array(["", f"not a {self.holds}", low_word, high_word], TEXT).take(fault)
        if self.clear:
            flags = pc.if_else(fault > 0, concatenated(flags, written, between=": "), flags)
            cells = pc.if_else(fault > 0, "", cells)
        return {self.column: cells, f"{self.column}_flag": flags}

    def _read(self, cells: pa.Array) -> np.ndarray:
        """Return numbers that sort as the values do, and NaN for the rest."""
        if self.holds == "date":
            read = pc.replace_substring(iso_dates(cells, self.order), "-", "")
        else:
            read = numbers(cells, self.mark)
        return pc.if_else(pc.equal(read, ""), "nan", read).cast(pa.float64()).to_numpy()

    def _bound(self, bound: str) -> float:
        if not bound:
            return np.nan
        value = float(self._read(pa.array([bound], TEXT))[0])
        if np.isnan(value):
            example = "1900-01-01" if self.holds == "date" else "120"
            raise InputError(f"{bound!r} is not a {self.holds}. Write it like {example}.")
        return value


Step = Annotated[Split | Join | Rename | Remove | Standardise | Flag, Field(discriminator="action")]


def reshape(table: Table, steps: Sequence[Step], progress: Progress = SILENT) -> Table:
    """Return the table after each step in turn. An `InputError` names the step that can't be taken."""
    for number, step in enumerate(steps):
        progress.advance(number / len(steps), _PREPARING)
        with blamed_on(step, number):
            table = _after(table, step, progress.part(number / len(steps), (number + 1) / len(steps)))
    return table


@contextmanager
def blamed_on(step: Step, number: int) -> Iterator[None]:
    """Name the step, which is numbered from 0, in any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Step {number + 1}, on {step.column}: {error}") from None


def _after(table: Table, step: Step, progress: Progress) -> Table:
    """Return the table with the step's new columns in the place of the first one that it replaces."""
    gone = [table.spelling(name) for name in step.replaced]
    made = step.made(table, progress)
    columns: list[tuple[str, pa.Array]] = []
    for name in table.columns:
        if name == gone[0]:
            columns += made.items()
        elif name not in gone:
            columns.append((name, table.cells[name]))
    keys = [name_key(name) for name, _ in columns]
    if clash := next((name for name in made if keys.count(name_key(name)) > 1), None):
        raise InputError(f"there is already a column {clash}. Rename one of them.")
    if not columns:
        raise InputError("it is the last column, and a dataset needs one.")
    check_columns(table.name, len(columns))
    return Table(table.name, pa.table(dict(columns)))
