"""Term frequencies: for each row's value, the probability that a stranger has the same one.

A frequency is kept as a bin b, which stands for exp(-BIN_WIDTH * b).
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from linkwright.core.groups import Groups
from linkwright.core.partitions import partitioned
from linkwright.core.spill import set_aside
from linkwright.encode.fields import Field
from linkwright.models.mixture.latent_classes import Trait
from linkwright.models.mixture.profiles import traits_of
from linkwright.models.mixture.roles import ROLES

BINS = 32
BIN_WIDTH = 0.55  # The last bin then stands for one in 25 million.
FREQUENCY_OF_BIN = np.exp(-BIN_WIDTH * np.arange(BINS))
_BYTES_PER_ROW = 40  # While one field is being counted.
_MIN_ROWS = 30  # A shorter list is filled up with imagined strangers, or every value in it would look common.
_NAMESAKES = 0.02  # This share of the rows with a thing's name is expected to be other things.


@dataclass(frozen=True)
class Population:
    """The list that a saved model was fitted to, as far as it can be known without any of its values."""

    rows: float
    usual_frequency: dict[str, float]  # By field name.


def frequency_bins(
    fields: list[Field],
    weights: np.ndarray,
    entities: np.ndarray | None = None,
    population: Population | None = None,
) -> np.ndarray:
    """Return uint8 of shape (rows, fields).

    Rows count with their `weights`. Once there are `entities`, those are counted, so that a row's own
    duplicates don't make its values look common. A list that is shorter than the `population` is filled up
    with strangers who hold usual values.
    """
    # With addresses to tell them apart, things with one name may well be branches of a chain.
    has_branches = Trait.LOCATED in traits_of([each.type for each in fields], [each.role for each in fields])
    order = None if entities is None else Groups.of(entities).members
    entities = None if entities is None else entities[order]

    def bins_of(field: Field) -> np.ndarray:
        if entities is None:
            holders = field.counts(weights)
        else:
            holders = _count_entities(field.codes[order], entities, field.size).astype(float)
        frequency = _frequencies(field, holders, has_branches)
        if population and field.name in population.usual_frequency:
            seen = min(len(weights) / population.rows, 1)
            frequency = seen * frequency + (1 - seen) * population.usual_frequency[field.name]
        if field.type.extra_frequency:
            frequency += field.type.extra_frequency(field.values.arrow())
        return np.clip(np.rint(-np.log(frequency) / BIN_WIDTH), 0, BINS - 1).astype(np.uint8)[field.codes]

    by_field = partitioned("frequencies", bins_of, fields, bytes_each=_BYTES_PER_ROW * len(weights))
    return set_aside(np.column_stack(list(by_field)))


def _frequencies(field: Field, holders: np.ndarray, has_branches: bool) -> np.ndarray:
    """Return each value's frequency among the holders other than the two rows that are being compared."""
    total, min_frequency, role = holders.sum() + 1, field.type.min_frequency, ROLES[field.role]
    # Good-Turing gives the strangers who are expected to hold a value that no stranger is seen to hold.
    unseen = (2 * np.sum(holders == 2) + 0.2) / (np.sum(holders == 1) + 1)
    unseen = min(max(unseen, total * min_frequency, role.min_unseen), 1.5)
    if not role.names_thing:
        strangers = np.maximum(holders - 2, 0) + unseen
    elif has_branches:
        strangers = np.maximum(holders - 2, 0) + _NAMESAKES
    else:
        strangers = _NAMESAKES * np.maximum(holders, 1)
    imagined = max(_MIN_ROWS - total, 0)
    return (strangers + imagined * min_frequency) / (total - 2 + unseen + imagined)


@njit(cache=True, nogil=True)
def _count_entities(codes: np.ndarray, entities: np.ndarray, values: int) -> np.ndarray:
    """Return how many entities hold each value but the missing one. An entity's rows stand together."""
    holders, last = np.zeros(values, np.int32), np.full(values, -1, np.int32)
    for row, code in enumerate(codes):
        holders[code] += last[code] != entities[row]
        last[code] = entities[row]
    holders[0] = 0
    return holders
