"""Compiled comparisons of texts: as a whole, by the numbers in them, and word by word."""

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
    MISSING,
    OVERLAP,
    PART,
    STEPS,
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
    is_within,
    same_word,
    split,
    unmatched,
)

TEXT, NUMERALS, WORDS = range(3)
_MAX_INITIALS = 8
_SMALL_WORD_INITIALS = tuple(b"oatcli")  # Of "of", "and", "the", "company", "limited" and "incorporated".


@njit(cache=True, nogil=True)
def compare_texts(
    kernel: int, values: Strings, x: np.ndarray, y: np.ndarray, cosines: np.ndarray, contrasting: np.ndarray
) -> np.ndarray:
    """Return the outcome for each pair of values `x[i]` and `y[i]`.

    TEXT reads each pair's cosine, and WORDS each value's bits for its `contrasting` words.
    """
    outcomes = np.zeros(len(x), np.uint8)
    masks, words = np.zeros(256, np.uint64), np.empty((2, MAX_WORDS, 3), np.int64)
    _compare_into(outcomes, kernel, values, x, y, cosines, contrasting, masks, words)
    return outcomes


@inner
def _compare_into(
    outcomes: np.ndarray, kernel: int, values: Strings, x: np.ndarray, y: np.ndarray,
    cosines: np.ndarray, contrasting: np.ndarray, masks: np.ndarray, words: np.ndarray,
) -> None:  # fmt: skip
    for pair in range(len(x)):
        fetch_ahead(values.chars, values.starts, y, pair)
        short, long = x[pair], y[pair]
        if short == 0 or long == 0:
            continue
        if values.starts[short + 1] - values.starts[short] > values.starts[long + 1] - values.starts[long]:
            short, long = long, short
        one = values.chars[values.starts[short] : values.starts[short + 1]]
        other = values.chars[values.starts[long] : values.starts[long + 1]]
        if kernel == NUMERALS:
            outcomes[pair] = _numerals(one, other, masks, words) * STEPS
        elif kernel == WORDS:
            x_bits, y_bits = contrasting[short], contrasting[long]
            differs = (
                short != long and x_bits and y_bits and _contrast(one, other, x_bits, y_bits, masks, words)
            )
            outcomes[pair] = (DIFFERENT if differs else EXACT) * STEPS
        else:
            outcomes[pair] = (
                EXACT * STEPS if short == long else _text(one, other, cosines[pair], masks, words)
            )


@inner
def _contrast(
    x: np.ndarray, y: np.ndarray, x_contrasting: int, y_contrasting: int, masks: np.ndarray, words: np.ndarray
) -> bool:
    """Align the words one to one, and return whether each name then has only contrasting ones left over."""
    x_count, y_count = split(x, words[0]), split(y, words[1])
    x_left, y_left = (1 << x_count) - 1, (1 << y_count) - 1
    for allows_slips in range(2):
        for i in range(x_count):
            one = x[words[0, i, 0] : words[0, i, 1]]
            for j in range(y_count):
                if not (x_left >> i & 1 and y_left >> j & 1):
                    continue
                other = y[words[1, j, 0] : words[1, j, 1]]
                if allows_slips:
                    is_same = not (words[0, i, 2] or words[1, j, 2]) and same_word(one, other, masks)
                else:
                    is_same = len(one) == len(other) == common_start(one, other)
                if is_same:
                    x_left, y_left = x_left ^ 1 << i, y_left ^ 1 << j
    shares_words = x_left != (1 << x_count) - 1
    return (
        shares_words
        and x_left != 0
        and y_left != 0
        and (x_left & ~x_contrasting | y_left & ~y_contrasting) == 0
    )


@inner
def _text(x: np.ndarray, y: np.ndarray, cosine: float, masks: np.ndarray, words: np.ndarray) -> int:
    """Compare two texts, of which `x` is the shorter."""
    cosine = min(cosine, 0.999)
    if len(x) <= 2 * _MAX_INITIALS and _are_initials(x, y):
        return VARIANT * STEPS
    if cosine < 0.1:
        return DIFFERENT * STEPS
    if len(y) <= 64 and len(y) - len(x) <= 3 and len(x) >= 5 and _same_but_for_spaces(x, y):
        return TYPO * STEPS
    if len(x) <= 200 and (cosine >= 0.25 or len(y) <= 30):
        x_words, y_words = words[0, : split(x, words[0])], words[1, : split(y, words[1])]
        x_within, y_within = (
            is_within(x, x_words, y, y_words, masks),
            is_within(y, y_words, x, x_words, masks),
        )
        if x_within and y_within:
            return TYPO * STEPS
        if x_within or y_within:
            return WITHIN * STEPS + int((max(cosine, 0.25) - 0.25) * 4 * STEPS)
    return OVERLAP * STEPS + int((cosine - 0.1) * 10 * STEPS)


@inner
def _are_initials(short: np.ndarray, long: np.ndarray) -> bool:
    """Return whether `short` is the initials of the words of `long`.

    It may have a letter more for a small word or a legal form, which standardising has taken out of `long`.
    """
    at = initials = extra = 0
    for letter in short:
        if letter == SPACE:
            continue
        if not 97 <= letter <= 122:
            return False
        if at < len(long) and long[at] == letter:
            initials += 1
            while at < len(long) and long[at] != SPACE:
                at += 1
            at += 1
        elif initials and letter in _SMALL_WORD_INITIALS:
            extra += 1
        else:
            return False
    return at >= len(long) and initials >= 2 and extra <= 1 and len(long) >= 3 * initials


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
