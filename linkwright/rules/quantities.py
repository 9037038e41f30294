"""Cells as dates or numbers, for the rules that put them in order or measure how far apart they are."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.schema import plain_type
from linkwright.text import dates
from linkwright.text.amounts import read_amounts
from linkwright.text.numbers import plain_numbers
from linkwright.text.patterns import matching

_MONTHS_IN = {"months": 1, "years": 12}


@dataclass(frozen=True)
class Quantities:
    """The least and the most that each cell may mean, or NaN. A date counts days, and 1990 spans a year."""

    low: np.ndarray
    high: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Quantities":
        return Quantities(self.low[rows], self.high[rows])

    @property
    def count(self) -> int:
        """How many cells could be read."""
        return int(np.count_nonzero(~np.isnan(self.low)))

    def plus(self, amount: float, unit: str) -> "Quantities":
        if unit not in _MONTHS_IN:
            # Rounding keeps 0.1 + 0.2 from being more than 0.3.
            return Quantities((self.low + amount).round(9), (self.high + amount).round(9)) if amount else self
        months = round(amount * _MONTHS_IN[unit])
        return Quantities(_months_later(self.low, months), _months_later(self.high, months))


def as_numbers(cells: pa.Array) -> Quantities:
    written = cells.dictionary_encode()
    texts = written.dictionary.to_pylist()
    # Amounts are read as totals read them. A percentage is a number too, though no amount.
    both = zip(read_amounts(texts), plain_numbers(texts), strict=True)
    numbers = np.array([float(amount.number if amount else plain or "nan") for amount, plain in both])
    return Quantities(numbers, numbers)[written.indices.to_numpy()]


def as_dates(cells: pa.Array, order: dates.Order | None) -> Quantities:
    """Read dates. One that is mistyped, has no year or is a placeholder such as 1900-01-01 is none."""
    written = dates.standardise(cells, order).dictionary_encode()
    digits = written.dictionary
    is_whole = matching(digits, r"^[12]\d{7}$") & ~plain_type("date").is_placeholder(digits)
    number = pc.if_else(is_whole, digits, "19700101").cast(pa.int64()).to_numpy()
    year, month, day = number // 10_000, number // 100 % 100, number % 100
    first_month = 12 * (year - 1970) + np.maximum(month, 1) - 1
    start, end = _first_day(first_month), _first_day(first_month + np.where(month > 0, 1, 12)) - 1
    low = start + np.maximum(day, 1) - 1
    high = np.where((day > 0) & (month > 0), low, end)
    is_date = is_whole & (month <= 12) & (low <= end)
    spans = Quantities(np.where(is_date, low, np.nan), np.where(is_date, high, np.nan))
    return spans[written.indices.to_numpy()]


def _first_day(months: np.ndarray) -> np.ndarray:
    """Return the day on which each month starts. Both are counted from January 1970."""
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def _months_later(days: np.ndarray, months: int) -> np.ndarray:
    """Return the same day of a later month, or that month's last if it is shorter."""
    whole = np.nan_to_num(days).astype(np.int64)
    month = whole.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    later = _first_day(month + months) + whole - _first_day(month)
    return np.where(np.isnan(days), np.nan, np.minimum(later, _first_day(month + months + 1) - 1))
