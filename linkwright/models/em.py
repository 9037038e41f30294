"""Expectation-maximisation, for any model: the loop, its test of convergence and its trace."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from linkwright.core.hashing import hash_rows

Parameters = TypeVar("Parameters")


class Iteration(NamedTuple):
    matches: float  # The expected number of matching pairs under the parameters that it started from.
    change: float  # The largest change that the iteration made to any probability that is watched.


@dataclass(frozen=True)
class Estimate(Generic[Parameters]):
    parameters: Parameters
    trace: list[Iteration]
    converged: bool


def expectation_maximisation(
    start: Parameters,
    iterate: Callable[[Parameters], tuple[Parameters, Iteration]],
    tolerance: float,
    max_iterations: int,
) -> Estimate[Parameters]:
    """Repeat an E-step and an M-step until their change is below the tolerance."""
    parameters, trace = start, []
    for _ in range(max_iterations):
        parameters, iteration = iterate(parameters)
        trace.append(iteration)
        if iteration.change < tolerance:
            return Estimate(parameters, trace, converged=True)
    return Estimate(parameters, trace, converged=False)


def distinct_patterns(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows of an array of shape (pairs, fields), and each row's place among them."""
    hashes = hash_rows([np.zeros(len(codes), np.uint64), *codes.T])
    _, first, places = np.unique(hashes, return_index=True, return_inverse=True)
    return codes[first], places
