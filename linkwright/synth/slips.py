"""The slips that people make when they enter a row again. Each takes ASCII cells and spoils every one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.strings import Strings
from linkwright.synth.places import STREET_WORDS
from linkwright.tables.cells import TEXT, raw
from linkwright.text.names import nicknames

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "QWERTYUIOP", "ASDFGHJKL", "ZXCVBNM", "1234567890")


def _neighbouring_keys() -> np.ndarray:
    """Return, for each byte, the keys to its left and right. Any other character is its own neighbour."""
    keys = np.repeat(np.arange(256, dtype=np.uint8), 2).reshape(256, 2)
    for row in _KEYBOARD:
        padded = (row[1] + row + row[-2]).encode()
        for index in range(len(row)):
            keys[padded[index + 1]] = padded[index], padded[index + 2]
    return keys


def mistype(rng: np.random.Generator, cells: pa.Array) -> pa.Array:
    """Replace a character by a neighbouring key, double it, leave it out, or swap it with the next."""
    data, starts = raw(cells)
    lengths = np.diff(starts)
    earliest = np.where(rng.random(len(cells)) < 0.15, 0, 1)  # First letters are seldom wrong.
    at = starts[:-1] + rng.integers(earliest, np.maximum(lengths, 2))
    kind = np.where(lengths > 2, rng.choice(4, len(cells), p=(0.4, 0.15, 0.25, 0.2)), -1)
    replaced, added, dropped = at[kind == 0], at[kind == 1], at[kind == 2]
    swapped = np.minimum(at, starts[1:] - 2)[kind == 3]
    typed, times = data.copy(), np.ones(len(data), np.int64)
    typed[replaced] = _neighbouring_keys()[data[replaced], rng.integers(2, size=len(replaced))]
    typed[swapped], typed[swapped + 1] = data[swapped + 1], data[swapped]
    times[added], times[dropped] = 2, 0
    ends = np.concatenate([[0], np.cumsum(times)])[starts]
    return Strings(typed.repeat(times), ends).arrow()


def wrong_digit(rng: np.random.Generator, cells: pa.Array) -> pa.Array:
    """Replace one of the last four characters, which must be digits, by another digit."""
    data, starts = raw(cells)
    at, typed = starts[1:] - rng.integers(1, 5, len(cells)), data.copy()
    typed[at] = ord("0") + (data[at] - ord("0") + rng.integers(1, 10, len(at))) % 10
    return Strings(typed, starts).arrow()


def swap_day_and_month(rng: np.random.Generator, cells: pa.Array) -> pa.Array:
    """Swap the day and the month of ISO dates, where the result is a date too."""
    return pc.replace_substring_regex(cells, r"-(\d\d)-(0\d|1[0-2])$", r"-\2-\1")


def wrong_date(rng: np.random.Generator, cells: pa.Array) -> pa.Array:
    """Return ISO dates whose day, month or year is one out, or whose day is ten out."""
    dates = cells.cast(pa.date32()).to_numpy(zero_copy_only=False)
    month = dates.astype("datetime64[M]")
    day = (dates - month).astype(int)
    step = np.array([(0, 1), (0, 10), (1, 0), (12, 0)])[rng.integers(4, size=len(dates))]
    months, days = step.T * rng.choice((-1, 1), len(dates))
    days = np.where((day + days < 0) | (day + days > 27), -days, days)
    return pa.array((month + months).astype("datetime64[D]") + np.minimum(day + days, 30)).cast(TEXT)


def nickname(rng: np.random.Generator, cells: pa.Array) -> pa.Array:
    """Return one of the name's nicknames, if it has any."""
    coded = cells.dictionary_encode()
    options = [nicknames().get(name.lower(), [name]) for name in coded.dictionary.to_pylist()]
    counts, codes = np.array([len(names) for names in options], int), coded.indices.to_numpy()
    spelled = pa.array([name[:1].upper() + name[1:] for names in options for name in names], TEXT)
    return spelled.take((np.cumsum(counts) - counts)[codes] + rng.integers(counts[codes]))


def initial(rng: np.random.Generator, cells: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(cells, 0, 1)


def abbreviate_street(rng: np.random.Generator, cells: pa.Array) -> pa.Array:
    for word, short in STREET_WORDS.items():
        cells = pc.replace_substring(cells, f" {word}", f" {short}")
    return cells


def blank(rng: np.random.Generator, cells: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(cells, 0, 0)
