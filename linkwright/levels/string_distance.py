"""Compiled measures of how two spellings differ. Values are arrays of UTF-8 bytes."""

import numpy as np

from linkwright.core.instructions import inner, ones
from linkwright.metrics.edit_step import next_column

SPACE = 32
ONE = np.uint64(1)
MAX_WORDS = 40


@inner
def edits(x: np.ndarray, y: np.ndarray, masks: np.ndarray) -> int:
    """Insertions, deletions, replacements and swaps of neighbours between the first 64 bytes of each.

    `masks` is 256 zeros, and is left so.
    """
    length = min(len(x), 64)
    if length == 0:
        return min(len(y), 64)
    for at in range(length):
        masks[x[at]] |= ONE << np.uint64(at)
    up, down, diagonal, before = ~np.uint64(0), np.uint64(0), np.uint64(0), np.uint64(0)
    for at in range(min(len(y), 64)):
        up, down, diagonal = next_column(masks[y[at]], before, up, down, diagonal)
        before = masks[y[at]]
    for at in range(length):
        masks[x[at]] = 0
    used = ~np.uint64(0) >> np.uint64(64 - length)
    return min(len(y), 64) + ones(up & used) - ones(down & used)


@inner
def common_start(x: np.ndarray, y: np.ndarray) -> int:
    count = 0
    while count < min(len(x), len(y)) and x[count] == y[count]:
        count += 1
    return count


@inner
def contains(whole: np.ndarray, part: np.ndarray) -> bool:
    """Whether `part` occurs in `whole`, spaces in `whole` aside."""
    for start in range(len(whole) - len(part) + 1):
        at, matched = start, 0
        while at < len(whole) and matched < len(part) and (whole[at] == part[matched] or whole[at] == SPACE):
            matched += whole[at] == part[matched]
            at += 1
        if matched == len(part):
            return True
    return False


@inner
def split(text: np.ndarray, words: np.ndarray) -> int:
    """Fill `words` with each word's start, end and count of digits. Returns how many there are."""
    count = start = digits = 0
    for at in range(len(text) + 1):
        if at == len(text) or text[at] == SPACE:
            if at > start and count < MAX_WORDS:
                words[count, 0], words[count, 1], words[count, 2] = start, at, digits
                count += 1
            start, digits = at + 1, 0
        elif 48 <= text[at] <= 57:
            digits += 1
    return count


@inner
def same_word(x: np.ndarray, y: np.ndarray, masks: np.ndarray) -> bool:
    """Equal but for a typing slip or an abbreviation."""
    shorter, longer = min(len(x), len(y)), max(len(x), len(y))
    start = common_start(x, y)
    if start == shorter and (shorter == longer or shorter == 1 or shorter >= 4):
        return True
    if start and shorter >= 3 and longer >= 2 * shorter and x[-1] == y[-1]:
        return _contracts(x, y) if len(x) < len(y) else _contracts(y, x)
    allowed = (longer >= 4) + (longer >= 8)
    if longer - shorter > allowed or (start == 0 and x[-1] != y[-1]):
        return False
    return edits(x, y, masks) <= allowed


@inner
def _contracts(short: np.ndarray, long: np.ndarray) -> bool:
    """As "mgmt" does "management"."""
    matched = 0
    for char in long:
        matched += matched < len(short) and short[matched] == char
    return matched == len(short)


@inner
def unmatched(
    x: np.ndarray, x_words: np.ndarray, y: np.ndarray, y_words: np.ndarray, masks: np.ndarray
) -> tuple[int, int, int, int]:
    """Of `x`'s words: the letters in all and in those that `y` lacks, then the same counts of its numbers."""
    letters = lacking_letters = numbers = lacking_numbers = 0
    for word in range(len(x_words)):
        found = _is_among(x, x_words, word, y, y_words, masks)
        if x_words[word, 2]:
            numbers += 1
            lacking_numbers += not found
        else:
            length = x_words[word, 1] - x_words[word, 0]
            letters += length
            lacking_letters += 0 if found else length
    return letters, lacking_letters, numbers, lacking_numbers


@inner
def is_within(
    x: np.ndarray, x_words: np.ndarray, y: np.ndarray, y_words: np.ndarray, masks: np.ndarray
) -> bool:
    """Whether `y` has every word of `x`."""
    word = 0
    while word < len(x_words) and _is_among(x, x_words, word, y, y_words, masks):
        word += 1
    return word == len(x_words)


@inner
def _is_among(
    x: np.ndarray, x_words: np.ndarray, word: int, y: np.ndarray, y_words: np.ndarray, masks: np.ndarray
) -> bool:
    """Whether `y` has one word of `x`. A word with digits must be the very same."""
    one = x[x_words[word, 0] : x_words[word, 1]]
    for other_word in range(len(y_words)):
        other = y[y_words[other_word, 0] : y_words[other_word, 1]]
        if one[0] != other[0] and one[-1] != other[-1]:
            continue
        if x_words[word, 2] or y_words[other_word, 2]:
            if len(one) == len(other) == common_start(one, other):
                return True
        elif same_word(one, other, masks):
            return True
    return False
