"""Metrics for numbers, dates and places, which agree when they lie within a range of each other."""

import math
import re
from collections.abc import Iterator
from datetime import date

import numpy as np
import pyarrow as pa

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.pairs import ranges
from linkwright.declarations import Parameter, Settings
from linkwright.metrics.metric import (
    MAX_BATCH_PAIRS,
    ROUNDING,
    Broadcasting,
    Metric,
    Similarities,
    batches_by_work,
)
from linkwright.spec import SourceColumn
from linkwright.text import dates
from linkwright.text.folding import fill_blanks
from linkwright.text.numbers import plain_number, plain_numbers

_EARTH_KM = 6371.0088  # The mean radius of the International Union of Geodesy and Geophysics.
_MAX_DIGITS = 15  # A float64 can't tell longer numbers apart.
_PLAIN = re.compile(r"-?[1-9][0-9]*(\.[0-9]{1,20})?")  # As most are, once their source is parsed.
_DEGREES = r"([-+]?\d+(?:[.,]\d+)?)°?\s*([nsew]?)"
_POSITION = re.compile(rf"\(?{_DEGREES}(?:\s*[,;]\s*|\s+){_DEGREES}\)?")
# A pair that a search finds costs about as much as 16 in a whole grid.
_MAX_SHARE_SEARCHED = 1 / 16

# A measure of each left value, one of each right value, and how far apart the two may be.
Window = tuple[np.ndarray, np.ndarray, np.ndarray | float]


class Within(Broadcasting):
    """A value that can't be read has the measure NaN, and agrees only with itself."""

    def gap(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Return how far apart the values are, in the unit of the range."""
        raise NotImplementedError

    def windows(self, left: np.ndarray, right: np.ndarray) -> Iterator[Window]:
        """Yield windows such that each agreeing pair lies in at least one. NaN is near only to NaN."""
        raise NotImplementedError

    def grid(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Compare only the pairs in the `windows`, which are found by binary search."""
        searches = []
        for own, theirs, reach in self.windows(left, right):
            order = np.argsort(theirs)
            firsts = theirs[order].searchsorted(own - reach)
            searches.append((order, firsts, theirs[order].searchsorted(own + reach, "right") - firsts))
        if sum(counts.sum() for *_, counts in searches) > _MAX_SHARE_SEARCHED * len(left) * len(right):
            return super().grid(left, right)
        bits = np.zeros((len(left), (len(right) + 63) // 64), np.uint64)
        for order, firsts, counts in searches:
            for some in batches_by_work(counts, MAX_BATCH_PAIRS):
                rows = np.repeat(np.arange(len(left))[some], counts[some])
                columns = order[ranges(firsts[some], counts[some])]
                agrees = self.agree(left[rows], right[columns])
                rows, columns = rows[agrees], columns[agrees].astype(np.uint64)
                np.bitwise_or.at(bits, (rows, columns >> 6), 1 << (columns & 63))
        return bits

    def agree(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return (self.gap(left, right) <= self.settings["range"] + ROUNDING) | (left == right)

    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        # Similarity is 1 with no gap, and a half at the end of the range.
        reach = self.settings["range"] + ROUNDING
        similarity = np.nan_to_num(reach / (reach + self.gap(left, right)))
        return np.where(left == right, 1.0, similarity), self.agree(left, right)


def _parse_numbers(cells: pa.Array, source: SourceColumn) -> pa.Array:
    """Return one source's numbers with a decimal point and no grouping. Other cells stay as they are."""
    written = cells.dictionary_encode()
    plain = pa.array(plain_numbers(written.dictionary.to_pylist()), cells.type)
    return fill_blanks(plain.take(written.indices), cells)


def _number(text: str) -> float:
    plain = text if _PLAIN.fullmatch(text) else plain_number(text)
    if not plain:
        return math.nan
    whole_digits = plain.partition(".")[0].lstrip("-")
    return float(plain) if len(whole_digits) <= _MAX_DIGITS else math.nan


class Numbers(Within):
    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        return {"numbers": np.array([_number(text) for text in column.texts])}

    def gap(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        one, other = self.arrays["numbers"][left], self.arrays["numbers"][right]
        larger = np.maximum(abs(one), abs(other))
        # Large numbers are stored less exactly, and a gap of just the range must still agree.
        gap = (abs(one - other) - 2 * np.spacing(larger)).clip(0)
        return 100 * gap / np.where(larger, larger, 1) if self.settings["relative"] else gap

    def windows(self, left: np.ndarray, right: np.ndarray) -> Iterator[Window]:
        own, theirs = self.arrays["numbers"][left], self.arrays["numbers"][right]
        reach = self.settings["range"] + 2 * ROUNDING
        if self.settings["relative"]:
            # The larger number is at most this one plus the gap.
            reach = abs(own) * reach / (100 - reach) if reach < 99 else np.inf
        yield own, theirs, reach + ROUNDING * (reach + abs(own))


def _parse_dates(cells: pa.Array, source: SourceColumn) -> pa.Array:
    """Return one source's dates as YYYYMMDD. Other cells stay as they are."""
    return fill_blanks(dates.standardise(cells, source.date_order), cells)


def _day(digits: str) -> float:
    try:
        return date.fromisoformat(digits).toordinal()
    except ValueError:
        return math.nan


class Dates(Within):
    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        return {
            "days": np.array([_day(text) for text in column.texts], float),
            "swapped": np.array([_day(text[:4] + text[6:] + text[4:6]) for text in column.texts], float),
        }

    def gap(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        days, swapped = self.arrays["days"], self.arrays["swapped"]
        gap = abs(days[left] - days[right])
        if not self.settings["swap"]:
            return gap
        crossed = (swapped[left] == days[right]) | (days[left] == swapped[right])
        return np.where(crossed, np.fmin(gap, self.settings["range"]), gap)

    def windows(self, left: np.ndarray, right: np.ndarray) -> Iterator[Window]:
        days, swapped = self.arrays["days"], self.arrays["swapped"]
        yield days[left], days[right], self.settings["range"] + 2 * ROUNDING
        if self.settings["swap"]:
            yield swapped[left], days[right], 0
            yield days[left], swapped[right], 0


def _position(text: str) -> tuple[float, float]:
    """Return the latitude and the longitude in degrees, or NaN for both."""
    if found := _POSITION.fullmatch(text):
        north, east = _degrees(*found.group(1, 2)), _degrees(*found.group(3, 4))
        if found[2] in ("e", "w"):
            north, east = east, north
        if abs(north) <= 90 and abs(east) <= 360:
            return north, east
    return math.nan, math.nan


def _degrees(number: str, direction: str) -> float:
    degrees = float(number.replace(",", "."))
    return -degrees if direction in ("s", "w") else degrees


class Places(Within):
    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        north, east = np.radians([_position(text) for text in column.texts]).reshape(-1, 2).T
        return {"x": np.cos(north) * np.cos(east), "y": np.cos(north) * np.sin(east), "z": np.sin(north)}

    def gap(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        chord = np.sqrt(sum((axis[left] - axis[right]) ** 2 for axis in self.arrays.values()))
        return 2 * _EARTH_KM * np.arcsin(np.minimum(chord / 2, 1))

    def windows(self, left: np.ndarray, right: np.ndarray) -> Iterator[Window]:
        # No two places are further apart along an axis than over the ground.
        yield self.arrays["z"][left], self.arrays["z"][right], self.settings["range"] / _EARTH_KM + ROUNDING


NUMBER = Metric(
    name="number",
    title="Number",
    help="Numbers agree when they are close, such as ages a year apart or prices within a few per cent.",
    parameters=(
        Parameter("range", float, 1.0, "Numbers agree when at most this far apart.", 0),
        Parameter("relative", bool, False, "Take the range as a percentage of the larger number."),
    ),
    advanced=True,
    comparer=Numbers,
    nanoseconds=0.35,
    preparing_nanoseconds=700,
    growth=0,
    parse=_parse_numbers,
    suits=lambda text: not math.isnan(_number(text)),
    unsuitable="It doesn't hold numbers, so its cells would agree only when exactly equal.",
)
DATE = Metric(
    name="date",
    title="Date",
    help="Dates agree when a few days apart or with day and month swapped, however they are written.",
    parameters=(
        Parameter("range", float, 1.0, "Dates agree when at most this many days apart.", 0),
        Parameter("swap", bool, True, "Dates also agree when the day of each is the month of the other."),
    ),
    advanced=True,
    comparer=Dates,
    nanoseconds=0.35,
    preparing_nanoseconds=150,
    growth=0,
    parse=_parse_dates,
    suits=lambda text: len(text) > 5 and dates.is_valid(dates.parse(text, "day-first")),
    unsuitable="It doesn't hold dates, so a range of days means nothing for it.",
)
DISTANCE = Metric(
    name="distance",
    title="Distance on the map",
    help="Places given as latitude and longitude agree when they lie within some kilometres of each other.",
    parameters=(Parameter("range", float, 1.0, "Places agree when at most this many kilometres apart.", 0),),
    advanced=True,
    comparer=Places,
    nanoseconds=0.35,
    preparing_nanoseconds=200,
    growth=0,
    suits=lambda text: not math.isnan(_position(text)[0]),
    unsuitable="It doesn't hold latitudes and longitudes, so its cells would agree only when exactly equal.",
)
