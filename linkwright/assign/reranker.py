"""The reranker: a small neural network that gives the last word on pairs of things from two sources.

The mixture model takes a thing's name to be what identifies it, and judges each pair alone. Things are
renamed, their values stand in other columns, and a poor match is convincing where nothing else comes close.
The network has learned how much such signs are worth from labelled lists of many sorts, and
`benchmarks/train_reranker.py` rebuilds its weights. It learns nothing from the lists that it is given.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from linkwright.assign.assigner import Assignment
from linkwright.assign.rerank_features import Shortlist

WEIGHTS = Path(__file__).with_name("reranker.json")
MIN_ROWS = 30  # In each source. Among fewer, a margin over rivals says little.
Layer = tuple[np.ndarray, np.ndarray]  # Its weights, of shape (inputs, outputs), and its biases.


@cache
def layers() -> list[Layer]:
    return [
        (np.array(weights, np.float32), np.array(biases, np.float32))
        for weights, biases in json.loads(WEIGHTS.read_text())
    ]


def log_odds(features: np.ndarray) -> np.ndarray:
    """Return the network's log odds of a match for features of shape (pairs, features)."""
    *hidden, (last_weights, last_bias) = layers()
    for weights, biases in hidden:
        features = np.maximum(features @ weights + biases, 0)
    return (features @ last_weights + last_bias)[:, 0].astype(float)


def rerank(listed: Shortlist) -> Assignment:
    return Assignment(listed.pairs, np.exp(-np.logaddexp(0, -log_odds(listed.features))))
