"""Jaro's similarity for long texts, in time that grows with their length and not with its square.

A character only ever matches its equal, so each letter is matched apart from the others, by merging the
lists of its places in the two texts.
"""

import numpy as np
from numba import njit

from linkwright.core.instructions import inner

MAX_LETTERS = 255
_UNMATCHED = MAX_LETTERS  # Stands for a character with no partner.
_BLOCK = 32


@njit(cache=True, nogil=True)
def jaro_by_letter(
    points: np.ndarray,
    starts: np.ndarray,
    alphabet: np.ndarray,
    codes: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
) -> np.ndarray:
    """Return the similarity of value `codes[left[i]]` with `codes[right[i]]`, for every i.

    `alphabet` has the code points that occur, in ascending order.
    """
    letters, starts = _as_letters(points, starts, alphabet, codes)
    places, bounds = _places_by_letter(letters, starts, len(alphabet))
    similarity, copies = np.zeros(len(left)), np.empty((4, len(letters)), np.uint8)
    for pair in range(len(left)):
        a, b = left[pair], right[pair]
        one, other = copies[0, : starts[a + 1] - starts[a]], copies[1, : starts[b + 1] - starts[b]]
        _copy(letters[starts[a] :], one)
        _copy(letters[starts[b] :], other)
        _strike_unmatched(one, other, places, bounds[a], bounds[b])
        ours, theirs, crossed = copies[2], copies[3], np.int32(0)
        matches = _copy_matched(one, ours)
        for place in range(_copy_matched(other, theirs)):
            crossed = np.int32(crossed + (ours[place] != theirs[place]))
        if matches:
            in_order = (matches - crossed // 2) / matches
            similarity[pair] = (matches / len(one) + matches / len(other) + in_order) / 3
    return similarity


@njit(cache=True, nogil=True)
def _as_letters(
    points: np.ndarray, starts: np.ndarray, alphabet: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return these values alone, with each character as its place in the alphabet, and their starts."""
    letter_of, own_starts = np.zeros(alphabet[-1] + 1, np.uint8), np.zeros(len(codes) + 1, np.int64)
    for letter, point in enumerate(alphabet):
        letter_of[point] = letter
    for number, code in enumerate(codes):
        own_starts[number + 1] = own_starts[number] + starts[code + 1] - starts[code]
    letters = np.empty(own_starts[-1], np.uint8)
    for number, code in enumerate(codes):
        own = letters[own_starts[number] :]
        for place, point in enumerate(points[starts[code] : starts[code + 1]]):
            own[place] = letter_of[point]
    return letters, own_starts


@njit(cache=True, nogil=True)
def _places_by_letter(
    letters: np.ndarray, starts: np.ndarray, alphabet: int
) -> tuple[np.ndarray, np.ndarray]:
    """Text n has letter c at the ascending `places[bounds[n, c] : bounds[n, c + 1]]`."""
    places, bounds = np.empty(len(letters), np.int32), np.zeros((len(starts) - 1, alphabet + 1), np.int64)
    for number in range(len(bounds)):
        text, own = letters[starts[number] : starts[number + 1]], bounds[number]
        own[0] = starts[number]
        for letter in text:
            own[letter] += 1
        for letter in range(alphabet):
            own[letter + 1] += own[letter]
        for place in range(len(text) - 1, -1, -1):  # Each letter's end counts down to its start.
            own[text[place]] -= 1
            places[own[text[place]]] = place
    return places, bounds


@inner
def _strike_unmatched(
    one: np.ndarray, other: np.ndarray, places: np.ndarray, own_bounds: np.ndarray, other_bounds: np.ndarray
) -> None:
    reach = np.int32(max(max(len(one), len(other)) // 2 - 1, 0))
    for letter in range(len(own_bounds) - 1):
        ours = places[own_bounds[letter] : own_bounds[letter + 1]]
        theirs = places[other_bounds[letter] : other_bounds[letter + 1]]
        # Nearly always the nth of ours is within reach of the nth of theirs, which is checked in vectors.
        i, is_far = min(len(ours), len(theirs)), False
        for nth in range(i):
            is_far |= bool(np.uint32(ours[nth] - theirs[nth] + reach) > np.uint32(2 * reach))
        i = j = 0 if is_far else i
        while i < len(ours) and j < len(theirs):
            if ours[i] < theirs[j] - reach:
                one[ours[i]], i = _UNMATCHED, i + 1
            elif theirs[j] < ours[i] - reach:
                other[theirs[j]], j = _UNMATCHED, j + 1
            else:
                i, j = i + 1, j + 1
        for place in ours[i:]:
            one[np.uint32(place)] = _UNMATCHED
        for place in theirs[j:]:
            other[np.uint32(place)] = _UNMATCHED


@inner
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for place in range(len(target)):
        target[place] = source[place]


@inner
def _copy_matched(text: np.ndarray, target: np.ndarray) -> int:
    """Copy the matched characters, and return their number."""
    kept = 0
    for start in range(0, len(text), _BLOCK):
        block, rest, highest = text[start : start + _BLOCK], target[kept:], np.uint8(0)
        if len(block) == _BLOCK:  # Most blocks are matched throughout, and are copied in vectors.
            for place in range(_BLOCK):
                rest[place] = block[place]
                highest = max(highest, block[place])
            if highest != _UNMATCHED:
                kept += _BLOCK
                continue
        filled = np.uint64(0)
        for letter in block:
            rest[filled] = letter
            filled += np.uint64(letter != _UNMATCHED)
        kept += int(np.int64(filled))
    return kept
