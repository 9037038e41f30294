"""Dividing a list of pairs into shards, which workers compare independently."""

import math

import numpy as np

from linkwright.core.artifacts import Plan

MAX_SHARD_PAIRS = 1_000_000  # They take one core a few seconds.


def shard_count(pairs: int) -> int:
    """Return how many shards hold so many pairs. There is always one."""
    return max(math.ceil(pairs / MAX_SHARD_PAIRS), 1)


def pairs_of_shard(plan: Plan, shard: int) -> tuple[np.ndarray, np.ndarray]:
    """Return one shard's part of the plan's arrays `left` and `right`."""
    own = slice(shard * MAX_SHARD_PAIRS, (shard + 1) * MAX_SHARD_PAIRS)
    return plan.arrays["left"][own], plan.arrays["right"][own]
