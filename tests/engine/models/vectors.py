"""Patterns from comparison vectors that a test spells out."""

import numpy as np

from linkwright.compare.by_metric import MetricVectors
from linkwright.compare.vectors import as_bytes
from linkwright.models.classic.patterns import Patterns


def counted(similarity, labels=None, missing=None):
    """The patterns, and each pair's place among them. Cells agree from 0.75."""
    similarity = np.array(similarity, np.float32)
    missing = np.zeros(similarity.shape, bool) if missing is None else missing
    similarity[missing] = 0
    codes = as_bytes(
        MetricVectors(similarity, similarity >= 0.75, missing, similarity == 1).outcomes, similarity
    )
    labels = np.full(len(codes), -1) if labels is None else np.array(labels)
    return Patterns.count(codes, labels, np.empty(0), "skip")
