"""Very large entities, found by exact agreement before any model is fitted.

Term frequencies, stand-ins and blocking keys are all judged by how many rows hold a value. A customer with
thousands of orders would make their own name and birth date look common, and so fall apart. Only a few of
such an entity's rows are therefore counted. This decides no link.
"""

import numpy as np

from linkwright.core.hashing import hash_rows
from linkwright.encode.fields import Field

_NAMES = ("given", "surname", "name")
_MIN_ROWS = 20
_MIN_SHARE = 0.004  # Of all rows. A smaller entity hardly changes a frequency.
_MAX_COUNTED = 4


def counted_rows(fields: list[Field]) -> np.ndarray:
    """Return a flag for each row, which is false for all but a few rows of each very large entity.

    Many rows with the same name and details start such an entity. It also takes each row that agrees with
    them in more than half of the fields that they fill.
    """
    names = [field.codes for field in fields if field.role in _NAMES]
    # Vague types are left out, because an identifier may be an order's number.
    details = [
        field.codes
        for field in fields
        if field.type.identifying and field.role not in _NAMES and not field.type.is_vague
    ]
    counted = np.ones(len(fields[0].codes), bool)
    if not (names and details):
        return counted
    taken = np.zeros(len(counted), bool)
    for row in _most_repeated(names, details):
        filled = [codes for codes in names + details if codes[row]]
        agreements = np.sum([codes == codes[row] for codes in filled], axis=0)
        members = np.flatnonzero((2 * agreements > len(filled)) & ~taken)
        taken[members] = True
        # The rows that agree best stand for the entity.
        counted[members[np.argsort(-agreements[members], kind="stable")][_MAX_COUNTED:]] = False
    return counted


def _most_repeated(names: list[np.ndarray], details: list[np.ndarray]) -> np.ndarray:
    """Return one row for each combination of values that very many rows hold, the commonest first."""
    rows = len(names[0])
    min_rows = max(_MIN_ROWS, _MIN_SHARE * rows)
    has_common_detail = np.zeros(rows, bool)
    for codes in details:
        is_common = np.bincount(codes) >= min_rows
        is_common[0] = False
        if is_common.any():
            has_common_detail |= is_common[codes]
    suspects = np.flatnonzero(has_common_detail)
    suspects = suspects[np.any([codes[suspects] > 0 for codes in names], axis=0)]
    hashes = hash_rows(codes[suspects] for codes in [np.zeros(rows, np.int32), *names, *details])
    _, first, sizes = np.unique(hashes, return_index=True, return_counts=True)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= min_rows)]
    return suspects[first[order]]
