"""Placing each row at its address, or else at its street, its postcode or its town.

At each precision the reference is a set of places. A row was written for one of them, or for a place that
the reference lacks within some place of the next coarser precision. So from the town down to the address,

    P(row) = COVERAGE * sum(P(place) * P(row | place)) + P(new part) * P(coarser parts, place is lacking),

and a place's probability is its share of that sum. A row takes the finest place that is more likely than not.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from linkwright.core.hashing import hash_rows
from linkwright.core.keys import KeyIndex, distinct_pairs
from linkwright.core.threads import in_turn, slices
from linkwright.encode.one_table import address_parts, column_types, distinct_rows
from linkwright.errors import InputError
from linkwright.geocoding.parts import Part
from linkwright.geocoding.reference import best_of_each, central_points, with_points
from linkwright.progress import SILENT, Progress
from linkwright.tables.cells import as_text, words_at
from linkwright.tables.table import Table
from linkwright.text.points import metres_between


@dataclass(frozen=True)
class Precision:
    name: str
    own: tuple[str, ...]  # The parts that must agree. The first is what it adds to the next coarser one.
    within: tuple[str, ...]  # The parts that tell namesakes apart.
    metres: float  # Points this close together count as the same answer.


PRECISIONS = (
    Precision("town", ("town",), ("region",), 40_000),
    Precision("postcode", ("postcode",), ("town", "region"), 40_000),
    Precision("street", ("street",), ("postcode", "town", "region"), 3_000),
    Precision("address", ("house", "street"), ("postcode", "town", "region"), 200),
)
NOT_FOUND = "none"
_COVERAGE = 0.9  # The prior probability that the reference has a row's place.
_LACKING_NAMESAKE = 0.02  # A place that it lacks is seldom written just like one that it has.
_MAX_BLOCK = 60  # A key that more places share chooses none of them.
_ROWS_AT_ONCE = 20_000


class _Found(NamedTuple):
    known: np.ndarray  # For each row, P(row, and its place is in the reference).
    unknown: np.ndarray  # P(row, and its place is not).
    probability: np.ndarray  # Of its best place, or 0.
    points: np.ndarray  # That place's degrees, of shape (2, rows).


def geocoded(table: Table, reference: Table, id_column: str | None, progress: Progress = SILENT) -> pa.Table:
    """Return each row's `latitude`, `longitude`, `precision` and `probability`. Unplaced rows have nulls."""
    progress.advance(0, "Reading the addresses")
    asked = address_parts(table, column_types(table, id_column))
    reference, points = with_points(reference)
    known = address_parts(reference, column_types(reference))
    for file, own in ((table, asked), (reference, known)):
        if not any(own[name].filled.any() for name in ("street", "town", "postcode")):
            raise InputError(
                f"Found no address, postcode or town in {file.name}. Give those columns these names. "
                f"It has: {', '.join(file.columns)}."
            )
    parts = {name: Part(name, asked[name], known[name]) for name in asked}
    parts = {name: part for name, part in parts.items() if part.is_in_both}
    usable = [each for each in PRECISIONS if parts.keys() >= set(each.own)]
    if not usable:
        raise InputError(f"{table.name} and {reference.name} don't both have streets, postcodes or towns.")

    rows = len(table)
    lacking = np.full(rows, 1 - _COVERAGE)
    if region := parts.get("region"):
        lacking *= region.frequency[region.asked]
    placed, probability, reached = np.full((2, rows), np.nan), np.full(rows, np.nan), np.zeros(rows, int)
    for at, precision in enumerate(usable):
        own_progress = progress.part(0.3 + 0.7 * at / len(usable), 0.3 + 0.7 * (at + 1) / len(usable))
        found = _Places(precision, parts, points).find(lacking, own_progress)
        lacking, taken = (1 - _COVERAGE) * found.known + found.unknown, found.probability > 0.5
        placed[:, taken], probability[taken] = found.points[:, taken], found.probability[taken]
        reached[taken] = at + 1
    columns = {
        "latitude": pa.array(placed[0], from_pandas=True),
        "longitude": pa.array(placed[1], from_pandas=True),
        "precision": words_at([NOT_FOUND, *(each.name for each in usable)], reached),
        "probability": pa.array(probability.round(4), from_pandas=True),
    }
    return pa.table(columns)


def with_coordinates(table: Table, points: pa.Table) -> pa.Table:
    """Return the table's rows followed by what `geocoded` found, as text, ready for a job.

    Columns of the same names, as from an earlier geocoding, are kept with "old_" before them.
    """
    added = {"latitude": "latitude", "longitude": "longitude"}
    added |= {f"geocode_{name}": name for name in ("precision", "probability")}
    names = table.columns
    for taken in filter(None, map(table.find, added)):
        renamed = taken
        while renamed in names:
            renamed = f"old_{renamed}"
        names[names.index(taken)] = renamed
    return pa.table(
        [*table.cells.columns, *(as_text(points[own]) for own in added.values())], [*names, *added]
    )


class _Places:
    """The reference's distinct places at one precision, indexed by blocking keys."""

    def __init__(self, precision: Precision, parts: Mapping[str, Part], points: np.ndarray) -> None:
        self._precision = precision
        self._parts = {name: parts[name] for name in (*precision.own, *precision.within) if name in parts}
        self._spellings = parts[precision.own[-1]].spellings()
        group, firsts = distinct_rows(part.known for part in self._parts.values())
        self._codes = {name: part.known[firsts] for name, part in self._parts.items()}
        self._prior = _COVERAGE * np.bincount(group) / len(group)
        self._points, self._compact = central_points(points, group, precision.metres)
        self._indexes = [KeyIndex(keys) for keys in self._keys(self._codes)]

    def find(self, lacking: np.ndarray, progress: Progress) -> _Found:
        """Find each row's best place. `lacking` is P(coarser parts, and the reference lacks its place)."""
        group, firsts = distinct_rows(part.asked for part in self._parts.values())
        pieces = in_turn(
            lambda piece: self._find_rows(firsts[piece], lacking[firsts[piece]]),
            slices(len(firsts), _ROWS_AT_ONCE),
            lambda done: progress.advance(done, f"Looking for each {self._precision.name}"),
        )
        return _Found(*(np.concatenate(each, axis=-1)[..., group] for each in zip(*pieces, strict=True)))

    def _find_rows(self, rows: np.ndarray, lacking: np.ndarray) -> _Found:
        written = {name: part.asked[rows] for name, part in self._parts.items()}
        row, place = self._candidates(written)
        weight = self._prior[place]
        for name, part in self._parts.items():
            likelihood, agrees = part.likelihood(written[name][row], self._codes[name][place])
            kept = agrees if name in self._precision.own else slice(None)
            row, place, weight = row[kept], place[kept], (weight * likelihood)[kept]
        new = self._precision.own[0]
        known = np.bincount(row, weight, len(rows))
        unknown = self._parts[new].frequency[written[new]] * lacking
        unknown[row[self._is_very_place(written, row, place)]] *= _LACKING_NAMESAKE

        best, points = best_of_each(row, weight), np.zeros((2, len(rows)))
        points[:, row[best]] = self._points[:, place[best]]
        is_near = metres_between(self._points[:, place], points[:, row]) <= self._precision.metres
        probability = np.bincount(row, weight * is_near * self._compact[place], len(rows))
        return _Found(known, unknown, probability / (known + unknown), points)

    def _is_very_place(
        self, written: Mapping[str, np.ndarray], row: np.ndarray, place: np.ndarray
    ) -> np.ndarray:
        """Return which pairs agree exactly in their own parts, and in a wider one."""
        same = {
            name: (own[row] == self._codes[name][place]) & (own[row] > 0) for name, own in written.items()
        }
        wider = [same[name] for name in self._precision.within[:2] if name in same]
        return np.all([same[name] for name in self._precision.own], axis=0) & np.any(wider, axis=0)

    def _candidates(self, written: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Return the distinct pairs of a row and a place that share a key."""
        pairs = []
        for keys, index in zip(self._keys(written), self._indexes, strict=True):
            row, place = index.find(keys, _MAX_BLOCK)
            pairs.append(np.array([row, place])[:, keys[row] != 0])
        return distinct_pairs(*np.hstack(pairs))

    def _keys(self, codes: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        """Return each spelling of the own parts, alone and with each wider part. 0 stands for no key."""
        *exact, spelt = (codes[name] for name in self._precision.own)
        wider = [[codes[name]] for name in self._precision.within[:2] if name in codes]
        keys = []
        for spelling in self._spellings:
            for context in ([], *wider):
                columns = [spelling[spelt], *exact, *context]
                keys.append(hash_rows(columns) * np.all([column != 0 for column in columns], axis=0))
        return keys
