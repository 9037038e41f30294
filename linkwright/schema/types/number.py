"""Amounts and measures, which are compared by how many rows lie between them."""

import re

import pyarrow as pa

from linkwright.levels.standard import NUMBERS
from linkwright.schema.column_type import ColumnType, Recogniser, no_parts
from linkwright.schema.sample import Sample
from linkwright.text.folding import map_values, romanise
from linkwright.text.numbers import plain_number

_AMOUNT = r"[-(]?[$€£¥]? ?\d[\d,' ]*(\.\d+)?\)?\.?,? ?([$€£%]|[a-zA-Z]{3})?"
_DIGITS = re.compile(r"-?\d[\d.,' ]*")


def _standardise(values: pa.Array) -> pa.Array:
    """Return the first number in each cell, with or without currency signs and thousands separators."""

    def change(value: str) -> str:
        found = _DIGITS.search(romanise(value))
        plain = found and plain_number(re.sub(r"[' ]", "", found[0]).rstrip(".,"))
        return f"{float(plain):.12g}" if plain else ""

    return map_values(values, change)


NUMBER = ColumnType(
    name="number",
    title="Number",
    role="other",
    form="number",
    rank=220,
    header=r"price|amount|cost|total|\byear$|^(lat|lng|lon|long)$|latitude|longitude|quantity|weight|height|"
    r"^(no|num|number) of |\bcount$",
    fits=Sample.has_digits,
    recognisers=(Recogniser(90, lambda sample: sample.matching(_AMOUNT) > 0.85),),
    is_vague=True,
    is_plain=True,
    standardise=_standardise,
    placeholder_pattern=r"^-?0$",
    blocking_parts=no_parts,
    comparison=NUMBERS,
    min_frequency=1e-3,
)
