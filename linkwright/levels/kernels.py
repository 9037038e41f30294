"""Compiled comparisons, which give two values their level. Each type's labels say what the levels mean."""

import numpy as np
from numba import njit

from linkwright.core.strings import Strings
from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    EXACT,
    INITIAL,
    MISSING,
    OVERLAP,
    PART,
    STEPS,
    SWAPPED,
    TYPO,
    VARIANT,
    WITHIN,
)
from linkwright.levels.string_distance import (
    MAX_WORDS,
    SPACE,
    common_start,
    contains,
    edits,
    inner,
    split,
    unmatched,
)

WORD, CODE, EMAIL, DATE, ADDRESS, TEXT, NUMERALS = range(7)
_ZERO, _AT = 48, 64


@njit(cache=True, nogil=True)
def compare_values(
    kernel: int, x_values: Strings, x: np.ndarray, y_values: Strings, y: np.ndarray, cosines: np.ndarray
) -> np.ndarray:
    """Return the outcome for each pair of values `x[i]` and `y[i]`. Only TEXT reads `cosines`."""
    outcomes = np.zeros(len(x), np.uint8)
    masks, words = np.zeros(256, np.uint64), np.empty((2, MAX_WORDS, 3), np.int64)
    _compare_into(outcomes, kernel, x_values, x, y_values, y, cosines, masks, words)
    return outcomes


@inner
def _compare_into(
    outcomes: np.ndarray, kernel: int, x_values: Strings, x: np.ndarray, y_values: Strings, y: np.ndarray,
    cosines: np.ndarray, masks: np.ndarray, words: np.ndarray,
) -> None:  # fmt: skip
    one_field = x_values.starts.ctypes.data == y_values.starts.ctypes.data
    for pair in range(len(x)):
        if x[pair] == 0 or y[pair] == 0:
            continue
        if x[pair] == y[pair] and one_field and kernel != NUMERALS:
            outcomes[pair] = EXACT * STEPS
            continue
        one = x_values.chars[x_values.starts[x[pair]] : x_values.starts[x[pair] + 1]]
        other = y_values.chars[y_values.starts[y[pair]] : y_values.starts[y[pair] + 1]]
        if len(one) > len(other):
            one, other = other, one
        if kernel == WORD:
            outcomes[pair] = _word(one, other, masks) * STEPS
        elif kernel == CODE:
            outcomes[pair] = _code(one, other, masks) * STEPS
        elif kernel == EMAIL:
            outcomes[pair] = _email(one, other, masks) * STEPS
        elif kernel == DATE:
            outcomes[pair] = _date(one, other, masks) * STEPS
        elif kernel == ADDRESS:
            outcomes[pair] = _address(one, other, masks, words) * STEPS
        elif kernel == TEXT:
            outcomes[pair] = _text(one, other, cosines[pair], masks, words)
        else:
            outcomes[pair] = _numerals(one, other, masks, words) * STEPS


@inner
def _word(short: np.ndarray, long: np.ndarray, masks: np.ndarray) -> int:
    start = common_start(short, long)
    if len(short) == 1:
        return INITIAL if start else DIFFERENT
    distance = edits(short, long, masks)
    if distance == 0:
        return EXACT if start == len(long) else CLOSE
    shared = start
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


@inner
def _text(x: np.ndarray, y: np.ndarray, cosine: float, masks: np.ndarray, words: np.ndarray) -> int:
    cosine = min(cosine, 0.999)
    if cosine < 0.1:
        return DIFFERENT * STEPS
    if len(y) <= 64 and len(y) - len(x) <= 3 and len(x) >= 5 and _same_but_for_spaces(x, y):
        return TYPO * STEPS
    if len(x) <= 200 and (cosine >= 0.25 or len(y) <= 30):
        x_words, y_words = words[0, : split(x, words[0])], words[1, : split(y, words[1])]
        _, x_lacks, _, x_odd = unmatched(x, x_words, y, y_words, masks)
        _, y_lacks, _, y_odd = unmatched(y, y_words, x, x_words, masks)
        if not (x_lacks or x_odd or y_lacks or y_odd):
            return TYPO * STEPS
        if not ((x_lacks or x_odd) and (y_lacks or y_odd)):
            return WITHIN * STEPS + int((max(cosine, 0.25) - 0.25) * 4 * STEPS)
    return OVERLAP * STEPS + int((cosine - 0.1) * 10 * STEPS)


@inner
def _same_but_for_spaces(x: np.ndarray, y: np.ndarray) -> bool:
    i = j = 0
    while i < len(x) and j < len(y):
        if x[i] == y[j]:
            i, j = i + 1, j + 1
        elif x[i] == SPACE:
            i += 1
        elif y[j] == SPACE:
            j += 1
        else:
            return False
    return i == len(x) and j == len(y)


@inner
def _numerals(x: np.ndarray, y: np.ndarray, masks: np.ndarray, words: np.ndarray) -> int:
    """Compare the numbers within two names, which tell Fund 2 from Fund 3 and one model from the next."""
    x_words, y_words = words[0, : _with_digits(x, words[0])], words[1, : _with_digits(y, words[1])]
    if not (len(x_words) or len(y_words)):
        return MISSING
    x_span, y_span = _model_number(x, x_words), _model_number(y, y_words)
    x_model, y_model = x[x_span[0] : x_span[1]], y[y_span[0] : y_span[1]]
    start = common_start(x_model, y_model)
    if start and start == len(x_model) == len(y_model):
        return EXACT
    if (len(x_model) and contains(y, x_model)) or (len(y_model) and contains(x, y_model)):
        return PART
    shorter = min(len(x_model), len(y_model))
    if shorter and (start >= max(shorter - 2, 4) or edits(x_model, y_model, masks) <= 2):
        return CLOSE
    if not (len(x_words) and len(y_words)):
        # A short number added to the very same name makes a sequel: Fund, and Fund 2.
        return DIFFERENT if common_start(x, y) == len(x) >= len(y) - 3 and y[len(x)] == SPACE else INITIAL
    x_odd, y_odd = unmatched(x, x_words, y, y_words, masks)[3], unmatched(y, y_words, x, x_words, masks)[3]
    if not (x_odd and y_odd):
        return VARIANT if x_odd or y_odd else TYPO
    return ALIKE if x_odd < len(x_words) else DIFFERENT


@inner
def _with_digits(text: np.ndarray, words: np.ndarray) -> int:
    count = 0
    for word in range(split(text, words)):
        if words[word, 2]:
            for part in range(3):
                words[count, part] = words[word, part]
            count += 1
    return count


@inner
def _model_number(text: np.ndarray, words: np.ndarray) -> tuple[int, int]:
    """Return where the longest word of five or more characters is, unless it is a measure such as 1080p."""
    start = end = 0
    for word in range(len(words)):
        found, digits = text[words[word, 0] : words[word, 1]], words[word, 2]
        measure = found[0] <= 57 and found[digits - 1] <= 57 and digits <= 4 and len(found) - digits <= 3
        if len(found) >= max(end - start, 5) and not measure:
            start, end = words[word, 0], words[word, 1]
    return start, end
