"""How rare each row's values are: the chance that a stranger has the same one."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numba import njit

from linkwright.prepare.fields import Field
from linkwright.threads import in_parallel

RARITIES = 32
STEP = 0.55  # Rarity r stands for a chance of exp(-STEP * r): down to one in 25 million.
# The least chance that two strangers share a value, however few rows there are to show it.
_LEAST_CHANCE = {
    "given_name": 2e-3, "middle_name": 2e-3, "surname": 2e-4, "birth_date": 4e-5, "date": 1e-4, "sex": 0.3,
    "generation": 0.3, "house_number": 2e-3, "birth_part": 0.01, "place": 1e-3, "region": 0.01,
    "postcode": 1e-4, "category": 1e-3, "number": 1e-3,
}  # fmt: skip
_FEWEST = 30  # A shorter list is filled up with imagined strangers, or every value in it would look common.
_NEW_YEAR = 5e-3  # 1 January is what is written for a birthday that nobody knows.
# Of a thing's namesakes, this share is expected to be other things.
_NAMESAKES = 0.02


@dataclass(frozen=True)
class Population:
    """The list that a saved model was fitted to, as far as it can be known without any of its values."""

    rows: float
    usual_frequency: dict[str, float]  # By field name.


def rarities(
    fields: list[Field],
    copies: np.ndarray,
    entities: np.ndarray | None = None,
    population: Population | None = None,
) -> np.ndarray:
    """uint8, a row for each distinct row and a column for each field.

    Counting `entities`, once there are some, stops a row's own duplicates from making its values look common.
    A list that is shorter than the `population` is filled up with strangers who hold usual values.
    """
    # With addresses to tell them apart, things with one name may well be branches of a chain.
    branches = any(field.kind == "address" for field in fields)
    order = np.arange(len(copies)) if entities is None else np.argsort(entities, kind="stable")

    def of_field(field: Field) -> np.ndarray:
        if entities is None:
            holders = np.bincount(field.codes, copies, field.size)
        else:
            holders = _holders(field.codes[order], entities[order], field.size).astype(float)
        holders[0] = 0
        total = holders.sum() + 1
        # Good-Turing: how many strangers are expected to hold a value that no stranger is seen to hold.
        unseen = (2 * np.sum(holders == 2) + 0.2) / (np.sum(holders == 1) + 1)
        unseen = min(
            max(unseen, total * _LEAST_CHANCE.get(field.kind, 0), _NAMESAKES * (field.role != "personal")),
            1.5,
        )
        others = np.maximum(holders - 2, 0) + unseen
        if field.role == "name":
            others = (
                np.maximum(holders - 2, 0) + _NAMESAKES if branches else _NAMESAKES * np.maximum(holders, 1)
            )
        imagined = max(_FEWEST - total, 0)
        chance = (others + imagined * _LEAST_CHANCE.get(field.kind, 0)) / (total - 2 + unseen + imagined)
        if population and field.name in population.usual_frequency and len(copies) < population.rows:
            seen = len(copies) / population.rows
            chance = seen * chance + (1 - seen) * population.usual_frequency[field.name]
        if field.kind == "birth_date":
            chance[pc.ends_with(field.values.arrow(), "0101").to_numpy(zero_copy_only=False)] += _NEW_YEAR
        return np.clip(np.rint(-np.log(chance) / STEP), 0, RARITIES - 1).astype(np.uint8)[field.codes]

    return np.column_stack(in_parallel(of_field, fields))


@njit(cache=True, nogil=True)
def _holders(codes: np.ndarray, entities: np.ndarray, values: int) -> np.ndarray:
    """How many entities hold each value. An entity's rows stand together."""
    holders, last = np.zeros(values, np.int32), np.full(values, -1, np.int32)
    for row, code in enumerate(codes):
        holders[code] += last[code] != entities[row]
        last[code] = entities[row]
    return holders
