"""Expectation-maximisation, for any model: the loop, its test of convergence and its trace."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from linkwright.core.hashing import mixed
from linkwright.core.threads import stop_if_cancelled

Parameters = TypeVar("Parameters")


class Iteration(NamedTuple):
    matches: float  # The expected number of matching pairs under the parameters that it started from.
    change: float  # The largest change that it made to a parameter, on the scale that the model chooses.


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
        stop_if_cancelled()
        parameters, iteration = iterate(parameters)
        trace.append(iteration)
        if iteration.change < tolerance:
            return Estimate(parameters, trace, converged=True)
    return Estimate(parameters, trace, converged=False)


def distinct_patterns(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows of integers of shape (pairs, fields), and each row's place among them.

    They are in a scrambled order that only their content decides, so the first few are a fair sample.
    """
    octets = np.ascontiguousarray(codes).view(np.uint8)
    words = np.zeros((len(codes), (octets.shape[1] + 7) // 8), np.uint64)
    words.view(np.uint8)[:, : octets.shape[1]] = octets
    hashes = np.zeros(len(codes), np.uint64)
    for word in words.T:
        hashes = mixed(hashes ^ word)
    distinct, places = np.unique(hashes, return_inverse=True)
    example = np.empty(len(distinct), np.int64)
    example[places] = np.arange(len(codes))
    return codes[example], places
