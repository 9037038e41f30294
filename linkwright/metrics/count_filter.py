"""Ruling out pairs of values that share too few characters to agree, hundreds of pairs at a time."""

import numpy as np
from numba import njit

# Characters are told apart by 64 letters, and their repeats or places by 32 slots. Lumping the rest
# together can only let more pairs through.
LETTERS = 64
_SLOTS = 32
_MAX_CHECKED = 256  # Of a left value's letters. Past these, the slots are so full that few would be missed.
_ONE = np.uint64(1)


@njit(cache=True, nogil=True)
def screen(
    letters: np.ndarray,
    starts: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    spare: np.ndarray,
    left_runs: np.ndarray,
    right_runs: np.ndarray,
    reach: int,
) -> np.ndarray:
    """Return packed bits of the pairs whose right value lacks at most `spare` of the left one's letters.

    Values come in runs of one length, and `spare[i, j]` is for left run i and right run j. It is negative
    where the lengths alone rule a pair out. A letter counts as held if the right value has it as often, or,
    with a `reach` of 0 or more, if it has it within that many places.
    """
    words = (len(right) + 63) // 64
    seen = np.zeros(LETTERS, np.int64)
    holds = np.zeros((_SLOTS, LETTERS, words), np.uint64)  # Right values by a letter's repeat, or its place.
    for value in range(len(right)):
        seen[:] = 0
        for i, letter in enumerate(letters[starts[right[value]] : starts[right[value] + 1]]):
            first, last = (seen[letter], seen[letter]) if reach < 0 else (i - reach, i + reach)
            seen[letter] += 1
            for slot in range(first, last + 1):
                holds[slot % _SLOTS, letter, value >> 6] |= _ONE << np.uint64(value & 63)

    passed = np.zeros((len(left), words), np.uint64)
    for run in range(len(spare)):
        # Each pair has a bit-sliced counter of the letters that it can still spare, and fails on borrowing.
        planes, low, high = 0, words, 0
        for other in range(spare.shape[1]):
            if spare[run, other] >= 0:
                low, high = min(low, right_runs[other] >> 6), (right_runs[other + 1] + 63) >> 6
                while spare[run, other] >> planes:
                    planes += 1
        size = max(high - low, 0)
        initial, possible = np.zeros((planes, size), np.uint64), np.zeros(size, np.uint64)
        for other in range(spare.shape[1]):
            if spare[run, other] >= 0:
                for place in range(right_runs[other], right_runs[other + 1]):
                    word, bit = (place >> 6) - low, np.uint64(place & 63)
                    possible[word] |= _ONE << bit
                    for plane in range(planes):
                        initial[plane, word] |= np.uint64(spare[run, other] >> plane & 1) << bit
        borrow = np.empty(size, np.uint64)
        for row in range(left_runs[run], left_runs[run + 1]):
            counters, alive = initial.copy(), passed[row, low:high]
            for word in range(size):
                alive[word] = possible[word]
            seen[:] = 0
            for i, letter in enumerate(letters[starts[left[row]] : starts[left[row] + 1]][:_MAX_CHECKED]):
                holders = holds[(seen[letter] if reach < 0 else i) % _SLOTS, letter, low:high]
                seen[letter] += 1
                for word in range(size):
                    borrow[word] = ~holders[word]
                for plane in range(planes):
                    for word in range(size):
                        before = counters[plane, word]
                        counters[plane, word] = before ^ borrow[word]
                        borrow[word] &= ~before
                for word in range(size):
                    alive[word] &= ~borrow[word]
    return passed
