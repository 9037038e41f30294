"""Estimating the level to link from, with no truth."""

import numpy as np


def estimate_level(levels: np.ndarray, pairs: np.ndarray, columns: int) -> float | None:
    """The level just above the valley between the matches and the rest, or None if there are no matches."""
    bins = np.floor(levels * columns + 0.5).astype(int)
    counts = np.bincount(bins, pairs, columns + 1)
    valley = columns
    for step in range(columns, columns // 3, -1):
        if counts[step - 1] > 4 * counts[step:].sum() + 4:
            break
        valley = step - 1
    peak = valley + int(counts[valley:].argmax())
    valley += int(counts[valley : peak + 1].argmin())
    chosen = levels[(bins >= valley) & (pairs > 0)]
    return float(chosen[0]) if len(chosen) else None
