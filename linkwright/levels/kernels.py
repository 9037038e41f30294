"""Compiled comparisons, which give two values their level. Each type's labels say what the levels mean.

Values are arrays of UTF-8 bytes. tests/engine/levels/plain_kernels.py says the same in plain Python.
"""

import numpy as np
from numba import njit

from linkwright.core.instructions import fetch_ahead, inner
from linkwright.core.strings import Strings
from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    EXACT,
    INITIAL,
    PART,
    STEPS,
    SWAPPED,
    TYPO,
    VARIANT,
)
from linkwright.levels.string_distance import (
    MAX_WORDS,
    SPACE,
    common_start,
    contains,
    edits,
    split,
    unmatched,
)

WORD, CODE, EMAIL, DATE, ADDRESS = range(5)
_ZERO, _AT = ord("0"), ord("@")


@njit(cache=True, nogil=True)
def compare_values(
    kernel: int, x_values: Strings, x: np.ndarray, y_values: Strings, y: np.ndarray
) -> np.ndarray:
    """Return the outcome for each pair of values, whose codes are `x[i]` and `y[i]`."""
    outcomes = np.zeros(len(x), np.uint8)
    # The inner functions allocate nothing, so they are lent these to work in.
    masks, words = np.zeros(256, np.uint64), np.empty((2, MAX_WORDS, 3), np.int64)
    _compare_into(outcomes, kernel, x_values, x, y_values, y, masks, words)
    return outcomes


@inner
def _compare_into(
    outcomes: np.ndarray, kernel: int, x_values: Strings, x: np.ndarray, y_values: Strings, y: np.ndarray,
    masks: np.ndarray, words: np.ndarray,
) -> None:  # fmt: skip
    one_field = x_values.starts.ctypes.data == y_values.starts.ctypes.data
    for pair in range(len(x)):
        fetch_ahead(x_values.chars, x_values.starts, x, pair)
        fetch_ahead(y_values.chars, y_values.starts, y, pair)
        if x[pair] == 0 or y[pair] == 0:
            continue
        if x[pair] == y[pair] and one_field:
            outcomes[pair] = EXACT * STEPS
            continue
        short = x_values.chars[x_values.starts[x[pair]] : x_values.starts[x[pair] + 1]]
        long = y_values.chars[y_values.starts[y[pair]] : y_values.starts[y[pair] + 1]]
        if len(short) > len(long):
            short, long = long, short
        if kernel == WORD:
            level = _word(short, long, masks)
        elif kernel == CODE:
            level = _code(short, long, masks)
        elif kernel == EMAIL:
            level = _email(short, long, masks)
        elif kernel == DATE:
            level = _date(short, long, masks)
        else:
            level = _address(short, long, masks, words)
        outcomes[pair] = level * STEPS


@inner
def _word(short: np.ndarray, long: np.ndarray, masks: np.ndarray) -> int:
    start = common_start(short, long)
    if len(short) == 1:
        return INITIAL if start else DIFFERENT
    distance = edits(short, long, masks)
    if distance == 0:
        return EXACT if start == len(long) else CLOSE
    shared = start  # Becomes the length of the whole words with which both begin.
    while shared and long[shared - 1] != SPACE:
        shared -= 1
    if shared > 2 and start < len(short) and 2 * distance >= len(long) - shared:
        return DIFFERENT  # Mary Ann and Mary Jane, or Baby A and Baby B.
    if long[0] >= 128:  # A Han character is three bytes, and a name only two or three characters.
        return PART if start == len(short) else ALIKE if start >= 6 else DIFFERENT
    if distance == 1 and len(long) >= 3:
        return TYPO if len(long) >= 4 or len(short) == 2 else CLOSE
    whole_word = start == len(short) and long[start] == SPACE
    if whole_word or (len(short) >= 3 and distance == len(long) - len(short) and contains(long, short)):
        return PART
    if (distance <= 2 and len(long) >= 6) or 4 * distance <= len(long):
        return CLOSE
    return ALIKE if 2 * distance <= len(long) + (start > 0) or start >= 3 else DIFFERENT


@inner
def _code(short: np.ndarray, long: np.ndarray, masks: np.ndarray) -> int:
    distance = edits(short, long, masks)
    if distance <= 1 and len(long) >= 2:
        return TYPO
    if len(short) >= 3 and distance == len(long) - len(short) and contains(long, short):
        return PART
    if distance == 2 and len(long) >= 7:
        return CLOSE
    return ALIKE if common_start(short, long) >= max(len(long) // 2, 2) else DIFFERENT


@inner
def _email(short: np.ndarray, long: np.ndarray, masks: np.ndarray) -> int:
    distance = edits(short, long, masks)
    if distance <= 2:
        return TYPO if distance <= 1 else CLOSE
    start = common_start(short, long)
    for at in range(4, start):
        if short[at] == _AT:
            return ALIKE
    return DIFFERENT


@inner
def _date(x: np.ndarray, y: np.ndarray, masks: np.ndarray) -> int:
    distance = edits(x, y, masks)
    if len(x) == len(y) == 8:
        x_year, x_month, x_day = _digits(x, 0, 4), _digits(x, 4, 6), _digits(x, 6, 8)
        y_year, y_month, y_day = _digits(y, 0, 4), _digits(y, 4, 6), _digits(y, 6, 8)
        if x_year == 0 or y_year == 0:  # A birthday without its year.
            return INITIAL if x_month == y_month and x_day == y_day else DIFFERENT
        if x_year == y_year and x_month == y_day and x_day == y_month:
            return VARIANT
        # 1 January often stands for "some time that year".
        vague = min(x_month * 100 + x_day, y_month * 100 + y_day) <= 101
        if x_year == y_year and (vague or (x_month == y_month and min(x_day, y_day) == 0)):
            return PART
        if abs(x_year - y_year) == 100 and x_month == y_month and x_day == y_day:
            return TYPO  # A two-digit year, put in the wrong century.
        if distance > 1 and (x_year == y_year) + (x_month == y_month) + (x_day == y_day) == 2:
            return SWAPPED
        if distance > 2 and abs(12 * (x_year - y_year) + x_month - y_month) <= 13:
            return ALIKE
    return TYPO if distance == 1 else CLOSE if distance == 2 else DIFFERENT


@inner
def _digits(text: np.ndarray, start: int, end: int) -> int:
    number = 0
    for at in range(start, end):
        number = 10 * number + text[at] - _ZERO
    return number


@inner
def _address(x: np.ndarray, y: np.ndarray, masks: np.ndarray, words: np.ndarray) -> int:
    x_words, y_words = words[0, : split(x, words[0])], words[1, : split(y, words[1])]
    # `lacks` counts the letters, and `odd` the numbers, that the other address has no counterpart of.
    x_letters, x_lacks, x_numbers, x_odd = unmatched(x, x_words, y, y_words, masks)
    y_letters, y_lacks, y_numbers, y_odd = unmatched(y, y_words, x, x_words, masks)
    distance = edits(x, y, masks)
    # A slip in a street word stops its abbreviation, so "stret" stands against "st".
    respelt = distance <= 1 + len(y) // 10 or common_start(x, y) >= max(len(x) - 2, 8)
    if not (x_odd or y_odd) and (respelt or not (x_lacks or y_lacks)):
        return TYPO
    same_street = (not x_lacks and x_letters > 3) or (not y_lacks and y_letters > 3) or distance <= 2
    if x_odd and y_odd:
        return DIFFERENT if not same_street else CLOSE if distance <= 1 else VARIANT
    if same_street:
        return PART
    shared = min(x_letters - x_lacks, y_letters - y_lacks)
    enough = 2 * shared > min(x_letters, y_letters) and shared > 4
    return ALIKE if enough or (3 * distance < len(y) and x_numbers == y_numbers) else DIFFERENT
