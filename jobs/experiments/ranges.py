"""Several values of a parameter, as a user types them: `1, 2, 4` or `0.7 to 0.9 by 0.05`."""

import re
from decimal import Decimal
from itertools import product
from math import prod

from linkwright.declarations import Declaration, Parameter
from linkwright.errors import InputError
from linkwright.spec import Choice, Value

MAX_JOBS = 100  # In one experiment. Its charts and table stop being readable before that.
_NUMBER = r"(-?\d{0,12}\.?\d{1,12})"
_RANGE = re.compile(rf"{_NUMBER}\s*(?:to|\.\.|-|–)\s*{_NUMBER}(?:\s*(?:by|step)\s*{_NUMBER})?", re.IGNORECASE)


def check_count(jobs: int) -> None:
    if jobs > MAX_JOBS:
        raise InputError(
            f"That makes {jobs:,} jobs or more, and the limit is {MAX_JOBS}. "
            "Choose fewer datasets, methods or values."
        )


def values_of(parameter: Parameter, written: str) -> list[Value]:
    """The different values, checked. Nothing written means the default, and free text is one value."""
    if parameter.type is str and not parameter.choices:
        return [parameter.read(written.strip())]
    if parameter.type is float and re.search(r"(?<![\d.])0,\d", written):
        raise InputError("Write decimals with a point, as in 0.8, because a comma separates values.")
    pieces = [piece.strip() for piece in re.split("[,;]", written) if piece.strip()]
    values = [parameter.read(value) for piece in pieces for value in _spread(parameter, piece)]
    return list(dict.fromkeys(values)) or [parameter.default]


def _spread(parameter: Parameter, piece: str) -> list[str]:
    found = _RANGE.fullmatch(piece)
    if not found:
        return piece.split() if not re.search(r"(?i)\b(to|by)\b", piece) else [piece]
    if not found[3] and parameter.type is float:
        raise InputError(f"Give {piece} a step, as in {piece} by 0.05.")
    first, last, step = (Decimal(number or 1) for number in found.groups())
    if step <= 0 or last < first:
        raise InputError(f"In {piece}, go from the lower value to the higher, by a step above 0.")
    count = int((last - first) / step) + 1
    check_count(count)
    return [str(first + step * at) for at in range(count)]


def combinations(declared: Declaration, values: dict[str, list[Value]]) -> list[Choice]:
    check_count(prod(map(len, values.values())))
    choices = [
        Choice(name=declared.name, parameters=dict(zip(values, chosen, strict=True)))
        for chosen in product(*values.values())
    ]
    for choice in choices:
        declared.settings(choice)  # Refuses values that are fine alone, and not together.
    return choices
