"""A stochastic edit transducer (Ristad and Yianilos, 1998) that can also write two characters for one.

Each edit has a factor: how likely it is in a match, relative to copying its characters unchanged. The
likelihood of two strings is the sum, over all their alignments, of the product of the factors.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from numba import njit

from linkwright.core.instructions import inner
from linkwright.errors import InputError

# The edits that stand for all that are not listed: any replacement, insertion or swap of neighbours.
ANY_REPLACEMENT, ANY_INSERTION, ANY_SWAP = "*/*", "*/", "**"
USUAL_FACTORS = {ANY_REPLACEMENT: 0.001, ANY_INSERTION: 0.002, ANY_SWAP: 0.01}
MAX_CHARACTERS = 60  # That listed edits may use. The table of factors grows with its cube.
IMPOSSIBLE, COPY, SWAP, _FIRST_REPLACEMENT = range(4)  # Slots in that table.
# How many characters of either string each kind of edit takes.
_STEPS = ((1, 1), (1, 0), (0, 1), (2, 1), (1, 2), (2, 2))
MAX_TRAINING_LENGTH = 63
_TINY = 1e-200  # Sums below this are rescaled, so that they don't underflow.

Edit = tuple[str, str]  # One character, and the none, one or two that it is confused with.


@dataclass(frozen=True)
class Edits:
    """The factors of an error model. An edit and its reverse are equally likely."""

    listed: dict[Edit, float]
    general: dict[str, float]

    @classmethod
    def parse(cls, text: str | None) -> "Edits":
        """Read factors that are written as in `m/rn=0.3 e/=0.05 */*=0.001`."""
        listed, general = {}, dict(USUAL_FACTORS)
        for item in (text or "").replace(",", " ").split():
            found = re.fullmatch(r"(.+)=(\d*\.?\d+(?:e-\d+)?)", item)
            written = found[1].lower().split("/") if found else []
            sides = sorted(map(unquote, written), key=lambda side: len(side) != 1)
            is_edit = len(sides) == 2 and len(sides[0]) == 1 and len(sides[1]) <= 2 and sides[0] != sides[1]
            if not (found and (is_edit or found[1] in general) and 0 < float(found[2]) <= 1):
                raise InputError(
                    f"edits: write {item!r} as in m/rn=0.3: one character, up to two others, and a number "
                    "above 0 and at most 1."
                )
            if found[1] in general:
                general[found[1]] = float(found[2])
            else:
                listed[sides[0], sides[1]] = float(found[2])
        edits = cls(listed, general)
        if len(edits.characters) > MAX_CHARACTERS:
            raise InputError(f"edits: they may use at most {MAX_CHARACTERS} different characters.")
        return edits

    def __str__(self) -> str:
        named = {f"{_quoted(one)}/{_quoted(other)}": factor for (one, other), factor in self.listed.items()}
        return " ".join(f"{name}={factor:.2g}" for name, factor in (named | self.general).items())

    @property
    def characters(self) -> str:
        return "".join(sorted({character for edit in self.listed for character in "".join(edit)}))


def _quoted(text: str) -> str:
    """Write whatever is no letter or digit as a URL does."""
    return re.sub(r"[\W_]", lambda found: "".join(f"%{byte:02x}" for byte in found[0].encode()), text)


class Table(NamedTuple):
    """A number for each edit of an alphabet's letters. Letter 0 stands for every other character."""

    slots: np.ndarray  # Flat. The next three are views of it.
    replacements: np.ndarray  # Of shape (letters, letters).
    insertions: np.ndarray
    splits: np.ndarray  # One letter, and the two that it is confused with.

    @classmethod
    def zeros(cls, letters: int) -> "Table":
        slots = np.zeros(_FIRST_REPLACEMENT + letters**2 + letters + letters**3)
        _, replacements, insertions, splits = np.split(
            slots, np.cumsum([_FIRST_REPLACEMENT, letters**2, letters])
        )
        return cls(slots, replacements.reshape(letters, letters), insertions, splits.reshape((letters,) * 3))

    @classmethod
    def of(cls, edits: Edits, alphabet: str) -> "Table":
        table = cls.zeros(len(alphabet) + 1)
        table.slots[[COPY, SWAP]] = 1, edits.general[ANY_SWAP]
        table.replacements[:] = edits.general[ANY_REPLACEMENT]
        table.insertions[:] = edits.general[ANY_INSERTION]
        for edit, factor in edits.listed.items():
            letters = tuple(alphabet.index(character) + 1 for character in "".join(edit))
            if len(letters) == 1:
                table.insertions[letters] = factor
            elif len(letters) == 2:
                table.replacements[letters] = table.replacements[letters[::-1]] = factor
            else:
                table.splits[letters] = factor
        return table


def symbols_of(points: np.ndarray, alphabet: str) -> np.ndarray:
    """Return each code point with its letter of the alphabet in the low byte."""
    symbols = points.astype(np.int32) << 8
    for letter, character in enumerate(alphabet, start=1):
        symbols[points == ord(character)] += letter
    return symbols


@inner
def _slot(x: np.ndarray, y: np.ndarray, i: int, j: int, down: int, across: int, letters: int) -> int:
    """Return the slot of the edit of so many characters that ends at x[:i] and y[:j]."""
    if i < down or j < across:
        return IMPOSSIBLE
    insertions = _FIRST_REPLACEMENT + letters * letters
    if down == 0 or across == 0:
        return insertions + ((x[i - 1] if down else y[j - 1]) & 255)
    if down == 1 and across == 1:
        if x[i - 1] == y[j - 1]:
            return COPY
        return _FIRST_REPLACEMENT + (x[i - 1] & 255) * letters + (y[j - 1] & 255)
    if down == 2 and across == 2:
        return SWAP if x[i - 1] == y[j - 2] and x[i - 2] == y[j - 1] and x[i - 1] != x[i - 2] else IMPOSSIBLE
    one, first, second = (x[i - 1], y[j - 2], y[j - 1]) if down == 1 else (y[j - 1], x[i - 2], x[i - 1])
    return insertions + letters + ((one & 255) * letters + (first & 255)) * letters + (second & 255)


@inner
def _forward(x: np.ndarray, y: np.ndarray, factors: np.ndarray, letters: int, sums: np.ndarray) -> float:
    """Return the log₂ likelihood. That of x[:i] and y[:j] is left in `sums[i % len(sums), j]`.

    `sums` has a power of two of rows, and at least four.
    """
    mask, scale = len(sums) - 1, 0.0
    for i in range(len(x) + 1):
        row, above, two_above, largest = sums[i & mask], sums[(i - 1) & mask], sums[(i - 2) & mask], 0.0
        for j in range(len(y) + 1):
            total = 1.0 if i == 0 and j == 0 else 0.0
            # These are the `_STEPS`. A loop over them takes several times as long.
            if i:
                total += above[j] * factors[_slot(x, y, i, j, 1, 0, letters)]
            if j:
                total += row[j - 1] * factors[_slot(x, y, i, j, 0, 1, letters)]
            if i and j:
                total += above[j - 1] * factors[_slot(x, y, i, j, 1, 1, letters)]
            if i > 1 and j:
                total += two_above[j - 1] * factors[_slot(x, y, i, j, 2, 1, letters)]
            if i and j > 1:
                total += above[j - 2] * factors[_slot(x, y, i, j, 1, 2, letters)]
            if i > 1 and j > 1:
                total += two_above[j - 2] * factors[_slot(x, y, i, j, 2, 2, letters)]
            row[j] = total
            largest = max(largest, total)
        if largest < _TINY:  # Only long texts get here.
            for j in range(len(y) + 1):
                row[j], above[j] = row[j] / _TINY, above[j] / _TINY
            scale += np.log2(_TINY)
    return np.log2(sums[len(x) & mask, len(y)]) + scale


@njit(cache=True, nogil=True)
def log_likelihoods(
    symbols: np.ndarray,
    starts: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    factors: np.ndarray,
    letters: int,
) -> np.ndarray:
    """Return each pair's log₂ likelihood. String n is `symbols[starts[n] : starts[n + 1]]`."""
    found, longest = np.empty(len(left)), 0
    for string in right:
        longest = max(longest, starts[string + 1] - starts[string])
    sums = np.zeros((4, longest + 1))
    for pair in range(len(left)):
        x = symbols[starts[left[pair]] : starts[left[pair] + 1]]
        y = symbols[starts[right[pair]] : starts[right[pair] + 1]]
        found[pair] = _forward(x, y, factors, letters, sums)
    return found


@njit(cache=True, nogil=True)
def count_edits(
    symbols: np.ndarray, starts: np.ndarray, factors: np.ndarray, letters: int, counts: np.ndarray
) -> None:
    """Add to `counts` each edit's expected uses in aligning string 2n with string 2n + 1, for every n.

    The strings are at most `MAX_TRAINING_LENGTH` long, and half alike, so that no sum is rescaled.
    """
    sums = np.zeros((MAX_TRAINING_LENGTH + 1, MAX_TRAINING_LENGTH + 1))
    for at in range(0, len(starts) - 1, 2):
        x, y = symbols[starts[at] : starts[at + 1]], symbols[starts[at + 1] : starts[at + 2]]
        _forward(x, y, factors, letters, sums)
        passing = np.zeros((len(x) + 1, len(y) + 1))  # The probability that the alignment passes each point.
        passing[-1, -1] = 1
        for i in range(len(x), -1, -1):
            for j in range(len(y), -1, -1):
                for down, across in _STEPS:
                    slot = _slot(x, y, i, j, down, across, letters)
                    if slot != IMPOSSIBLE and passing[i, j] > 0:
                        used = passing[i, j] * sums[i - down, j - across] * factors[slot] / sums[i, j]
                        passing[i - down, j - across] += used
                        counts[slot] += used
