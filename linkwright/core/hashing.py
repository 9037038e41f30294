"""Hashes of 64 bits that are the same on every machine."""

from collections.abc import Iterable

import numpy as np
from numba import njit

from linkwright.core.instructions import inner, prefetch

_AHEAD = 16  # Keys, whose slots are fetched while the earlier ones are looked up.


@inner
def hash_bytes(text: np.ndarray) -> np.uint64:
    """Return the FNV-1a hash of some bytes, with its high bits folded into the low ones."""
    value = np.uint64(0xCBF29CE484222325)
    for char in text:
        value = (value ^ np.uint64(char)) * np.uint64(0x100000001B3)
    value = (value ^ value >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    return value ^ value >> np.uint64(29)


def hash_rows(columns: Iterable[np.ndarray]) -> np.ndarray:
    """Return one hash for each row of these integer columns. The order of the columns matters."""
    remaining = iter(columns)
    hashes = next(remaining).astype(np.uint64)
    for column in remaining:
        _hash_into(hashes, column.astype(np.uint64, copy=False))
    return hashes


@njit(cache=True, nogil=True)
def _hash_into(hashes: np.ndarray, column: np.ndarray) -> None:
    for row in range(len(hashes)):
        value = (hashes[row] ^ hashes[row] >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9) + column[row]
        hashes[row] = (value ^ value >> np.uint64(29)) * np.uint64(0x94D049BB133111EB)


@njit(cache=True, nogil=True)
def number_distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number uint64 keys in the order that they first appear. Return the numbers, and those first places.

    Arrow's `dictionary_encode` does the same, but takes eight times the memory when most keys are distinct.
    """
    bits = 4
    while 2 << bits < 3 * len(keys):
        bits += 1
    slots = np.zeros(1 << bits, np.int32)  # A key's first place, plus one.
    numbers, firsts, count = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32), 0
    for place in range(len(keys)):
        if place + _AHEAD < len(keys):
            prefetch(slots, _slot(keys[place + _AHEAD], bits))
        slot = _slot(keys[place], bits)
        while slots[slot] and keys[slots[slot] - 1] != keys[place]:
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot]:
            numbers[place] = numbers[slots[slot] - 1]
        else:
            slots[slot], numbers[place], firsts[count] = place + 1, count, place
            count += 1
    return numbers, firsts[:count]


@inner
def _slot(key: np.uint64, bits: int) -> int:
    return int(np.int64((key ^ key >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - bits)))


def mixed(values: np.ndarray) -> np.ndarray:
    """Scramble each uint64 one to one, by SplitMix64. Entity ids rest on this, so it must never change."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values ^= values >> np.uint64(shift)
        values *= np.uint64(factor)
    values ^= values >> np.uint64(31)
    return values


def order_of(hashes: np.ndarray) -> np.ndarray:
    """Return what a stable `np.argsort` of uint64 does, as int32, in a third of the time if they are spread.

    One sort orders their leading bits packed with their places. The few ties are then put right.
    """
    place_bits = np.uint64(max(len(hashes) - 1, 1).bit_length())
    packed = hashes >> place_bits
    packed <<= place_bits
    packed |= np.arange(len(hashes), dtype=np.uint32)
    packed.sort()
    order = packed.astype(np.uint32).view(np.int32) & np.int32((1 << int(place_bits)) - 1)
    packed >>= place_bits
    ties = packed[1:] == packed[:-1]
    tied = np.flatnonzero(np.r_[ties, False][: len(order)] | np.r_[False, ties][: len(order)])
    order[tied] = order[tied][np.argsort(hashes[order[tied]], kind="stable")]
    return order
