"""Sorting a file's rows into a few groups by any one column, so that the groups can be compared."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.strings import distinct_texts
from linkwright.metrics.normalisation import normalise
from linkwright.schema.column_type import NULL_MARKS, ColumnType
from linkwright.schema.sample import Sample
from linkwright.text.patterns import is_among

EMPTY, OTHER, FILLED = "(empty)", "(any other value)", "(filled in)"
_MAX_VALUES = 60  # Enough for the states of a country.
# Of a column with more, only so many of the commonest are listed, if they have this share and number of rows.
_COMMONEST, _MIN_SHARE, _MIN_ROWS = 20, 0.005, 10
_MAX_NUMBERS, _BANDS = 12, 5  # More distinct numbers or years are cut into bands of about equal size.
_MAX_DISTINCT = 0.5  # With more values than this for each cell, a column names its rows and not groups.


@dataclass(frozen=True)
class Strata:
    of_row: np.ndarray
    labels: list[str]  # A group may have no row.


def strata_of(cells: pa.Array, kind: ColumnType, sample: Sample) -> Strata:
    """Group by year, by number or by value, as suits the column's type. Empty cells are the last group."""
    codes, firsts = distinct_texts(cells)
    values = pc.utf8_trim_whitespace(cells.take(firsts))
    is_empty = is_among(values, ["", *NULL_MARKS])
    filled, counts = values.filter(~is_empty), np.bincount(codes)[~is_empty]
    if kind.is_date or kind.is_number:
        found = _by_number(filled, counts, kind)
    elif sample.distinct > _MAX_DISTINCT or not len(filled):
        found = Strata(np.zeros(len(filled), int), [FILLED])
    else:
        found = _by_value(filled, counts)
    of_value = np.full(len(values), len(found.labels), np.int16)
    of_value[~is_empty] = found.of_row
    return Strata(of_value[codes], [*found.labels, EMPTY])


def _by_number(cells: pa.Array, counts: np.ndarray, kind: ColumnType) -> Strata:
    """Group some cells, each of which stands for `counts` rows."""
    texts = kind.standard_forms(cells)
    if kind.is_date:  # Its standard form starts with the year, which is 0000 if there is none.
        texts = pc.replace_substring(pc.utf8_slice_codeunits(texts, 0, 4), "0000", "")
    is_number = pc.match_substring_regex(texts, r"^-?\d[\d.e+-]*$")
    numbers = pc.if_else(is_number, texts, "nan").cast(pa.float64()).to_numpy()
    known = np.sort(np.repeat(numbers, counts * ~np.isnan(numbers)))
    firsts = np.unique(known)
    if len(firsts) > _MAX_NUMBERS:
        firsts = np.unique(known[np.arange(_BANDS) * len(known) // _BANDS])
    lasts = known[np.r_[np.searchsorted(known, firsts[1:]), len(known)] - 1] if len(known) else firsts
    labels = [
        f"{first:.12g}" if first == last else f"{first:.12g} to {last:.12g}"
        for first, last in zip(firsts, lasts, strict=True)
    ]
    band = np.where(np.isnan(numbers), len(labels), np.searchsorted(firsts, numbers, "right") - 1)
    return Strata(band, [*labels, OTHER])


def _by_value(cells: pa.Array, counts: np.ndarray) -> Strata:
    """Group by value. Those that differ only in case or accents are one, under their commonest spelling."""
    written = cells.dictionary_encode()
    spelling, texts = written.indices.to_numpy(), written.dictionary.to_pylist()
    value = pa.array([normalise(text) for text in texts]).dictionary_encode().indices.to_numpy()
    spelt, sizes = np.bincount(spelling, counts), np.bincount(value[spelling], counts)
    is_listed = (len(sizes) <= _MAX_VALUES) | (sizes >= max(_MIN_SHARE * counts.sum(), _MIN_ROWS))
    names: dict[int, str] = {}
    for at in sorted(np.flatnonzero(is_listed[value]), key=lambda at: (-spelt[at], texts[at])):
        names.setdefault(value[at], texts[at])
    listed = sorted(names, key=lambda each: (-sizes[each], names[each]))
    if len(sizes) > _MAX_VALUES:
        listed = listed[:_COMMONEST]
    group = np.full(len(sizes), len(listed))
    group[listed] = np.arange(len(listed))
    return Strata(group[value[spelling]], [*(names[each] for each in listed), OTHER if listed else FILLED])
