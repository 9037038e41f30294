"""Hashes of 64 bits that are the same on every machine."""

from collections.abc import Iterable

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def hash_bytes(text: np.ndarray) -> np.uint64:
    """Return the FNV-1a hash of some bytes, with its high bits folded into the low ones."""
    value = np.uint64(0xCBF29CE484222325)
    for char in text:
        value = (value ^ np.uint64(char)) * np.uint64(0x100000001B3)
    value = (value ^ value >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    return value ^ value >> np.uint64(29)


def hash_rows(columns: Iterable[np.ndarray]) -> np.ndarray:
    """Return one hash for each row of these integer columns. The order of the columns matters."""
    first, *others = columns
    hashes = first.astype(np.uint64)
    for column in others:
        hashes = (hashes ^ (hashes >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
        hashes += column.astype(np.uint64, copy=False)
        hashes = (hashes ^ (hashes >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
    return hashes


def mixed(values: np.ndarray) -> np.ndarray:
    """Scramble each uint64 one to one, by SplitMix64. Entity ids rest on this, so it must never change."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
