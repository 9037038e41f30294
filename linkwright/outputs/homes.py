"""Where each entity lives now, of all the addresses that its rows give."""

import numpy as np

from linkwright.core.keys import first_of_each, packed
from linkwright.outputs.entities import Entities

NO_HOME = -1
_YEAR = 10**10  # As `merge.recency` counts moments.


def homes(entities: Entities) -> np.ndarray:
    """Return each entity's address as a position in its `details.addresses`, or `NO_HOME`.

    A hand edit or a merge rule of the user's decides. Otherwise an address is passed over once the entity has
    left it. Among the rest, one where others live too goes first, then the latest, then the merged list's.
    """
    addresses, input_rows = entities.details.addresses, entities.inputs.scope.rows
    at = np.flatnonzero(addresses.is_main)
    row, dwelling = addresses.row[at], addresses.dwelling[at]
    entity, has_street = entities.of_row[row], addresses.line.filled[at]
    is_input = row < input_rows
    input_row = np.where(is_input, row, 0)

    is_edited, is_merged = np.zeros(len(entities), bool), np.zeros(len(at), bool)
    is_ruled = bool(entities.spec.ranked_sources) or entities.spec.kind == "update"
    for each in entities.address_columns:
        if each.is_edited is not None:
            is_edited |= each.is_edited
        if each.column.is_street:
            is_merged |= each.source[entity] == row
            is_ruled |= each.column.is_ruled

    # A stay is all the rows of one entity at one dwelling.
    stays, stay = np.unique(packed(entity, dwelling), return_inverse=True)
    stay_entity, stay_dwelling = stays >> 32, stays & 0xFFFFFFFF
    moments = np.where(has_street & is_input, entities.moments[input_row], 0)
    last, is_current = _latest_and_current(stay, stay_entity, moments)
    residents = np.bincount(stay_dwelling[is_current], minlength=len(addresses.row))
    stay_is_merged = np.bincount(stay, is_merged, len(stays)) > 0
    is_in_force = is_edited[entity] != is_input  # An edited entity's own rows give way to its edit.
    criteria = [
        is_in_force,
        has_street,
        stay_is_merged[stay] & is_ruled,
        is_current[stay],
        (residents[dwelling] > 1) & (last[stay] > 0),
        last[stay],
        stay_is_merged[stay],
        addresses.detail[at],
        is_merged,
        -entities.decided.rank[input_row],
    ]
    best = first_of_each(entity, *criteria)
    best = best[is_in_force[best]]  # An address that was rubbed out by hand stays so.
    home = np.full(len(entities), NO_HOME)
    home[entity[best]] = at[best]
    return home


def _latest_and_current(
    stay: np.ndarray, entity: np.ndarray, moments: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each stay's latest moment, and whether it goes on. `entity` has an item for each stay.

    It has ended if another began after its last row, or has a row that is more than a year later.
    """
    last, first = np.zeros(len(entity), np.int64), np.full(len(entity), np.iinfo(np.int64).max)
    np.maximum.at(last, stay, moments)
    np.minimum.at(first, stay[moments > 0], moments[moments > 0])
    ended_before = np.zeros(entity.max(initial=-1) + 1, np.int64)
    np.maximum.at(ended_before, entity, np.where(last > 0, np.maximum(first, last - _YEAR), 0))
    return last, (last == 0) | (last >= ended_before[entity])
