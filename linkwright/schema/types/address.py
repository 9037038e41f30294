"""An address and its parts."""

from collections.abc import Container, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.strings import Strings
from linkwright.levels.addresses import ADDRESSES
from linkwright.levels.comparison import DIFFERENT, EXACT, Comparison, ComparisonLevel, by_equality
from linkwright.levels.standard import CODES, WORDS
from linkwright.schema.column_type import ColumnType, Recogniser, Splitter, halves, no_parts
from linkwright.schema.meanings import Meaning
from linkwright.schema.sample import Sample
from linkwright.text import addresses
from linkwright.text.address_parser import (
    PART_MARK,
    house_and_place,
    standard_part,
    standardise_address,
    written_address_parts,
)

_POSTCODE = rf"(?i){addresses.LETTERED_POSTCODE}|\d{{4}} ?[a-z]{{2}}|\d{{5}}-\d{{4}}"
_JOINED_ORDER = (Meaning.HOUSE_NUMBER, Meaning.ADDRESS, Meaning.TOWN, Meaning.REGION, Meaning.POSTCODE)
_CUT_ORDER = (Meaning.POSTCODE, Meaning.REGION, Meaning.TOWN, Meaning.HOUSE_NUMBER)


def _is_numeric_postcodes(sample: Sample) -> bool:
    return sample.matching(r"\d{4,5}") > 0.9 and sample.matching(r"(18|19|20)\d\d") < 0.7


def _is_streets(sample: Sample) -> bool:
    return (
        sample.share(lambda words: 1 < len(words) < 12 and addresses.STREET_WORDS.intersection(words)) > 0.5
    )


def _address_parts(values: Strings) -> list[np.ndarray]:
    """Return `halves`, but with the house number and place for the end of an address that has a place.

    Such an address ends with a region, which very many share, or with nothing.
    """
    start, end = halves(values, 8)  # Fixed, so that one record has the parts that it has in a list.
    has_parts = pc.match_substring(values.arrow(), PART_MARK)
    if not has_parts.true_count:
        return [start, end]
    end[has_parts.to_numpy(zero_copy_only=False)] = Strings.of(
        house_and_place(values.arrow().filter(has_parts))
    ).hashes()
    return [start, end]


def _line_and_postcode(values: Strings) -> list[np.ndarray]:
    return [Strings.of(standard_part(values.arrow(), name)).hashes() for name in ("line", "postcode")]


def _split(wholes: pa.Array, examples: Mapping[Meaning, pa.ChunkedArray]) -> list[dict[Meaning, str]]:
    house_numbers, _, _, towns, regions, postcodes = written_address_parts(wholes)
    columns = (each.to_pylist() for each in (wholes, postcodes, regions, towns, house_numbers))
    return [_cut_out(address, values, examples) for address, *values in zip(*columns, strict=True)]


def _cut_out(address: str, values: list[str], wanted: Container[Meaning]) -> dict[Meaning, str]:
    """Cut the wanted parts out of an address. The rest of it is the street, as it was written."""
    parts = {}
    for part, value in zip(_CUT_ORDER, values, strict=True):
        if value and part in wanted and value in address:
            is_first = part is Meaning.HOUSE_NUMBER
            before, _, after = address.partition(value) if is_first else address.rpartition(value)
            parts[part] = value
            address = f"{before.rstrip()} {after.lstrip(' ,;')}"
    return parts | {Meaning.ADDRESS: address.strip(" ,;\n")}


POSTCODE = ColumnType(
    name="postcode",
    title="Postcode",
    role="place",
    form="code",
    meaning=Meaning.POSTCODE,
    rank=40,
    header=r"post ?code|postal|\bzip|\bplz\b|postleit|\bcap$|\bcep$|\bcp$|pin ?code|indeks|邮编",
    fits=Sample.has_digits,
    recognisers=(
        Recogniser(60, lambda sample: sample.matching(_POSTCODE) > 0.6),
        Recogniser(80, _is_numeric_postcodes),
    ),
    standardise=addresses.standardise_postcode,
    placeholder_pattern=r"^(9{5,}|zz99.*)$",
    comparison=CODES,
    min_frequency=1e-4,
    is_lossless=True,
)
PLACE = ColumnType(
    name="place",
    title="Town or place",
    role="place",
    meaning=Meaning.TOWN,
    rank=50,
    header=r"(?<![aio])city|town|suburb|(?<!re)place|locality|village|municip|\bort\b|(wohn|geburts)ort|stadt|"
    r"ville|ciudad|citta|cidade|plaats|gorod|comun|lieu|county|district|borough|城市",
    standardise=addresses.standardise_place,
    comparison=WORDS,
    min_frequency=1e-3,
    is_lossless=True,
)
REGION = ColumnType(
    name="region",
    title="State or country",
    role="place",
    meaning=Meaning.REGION,
    rank=60,
    header=r"\bstate\b|provin|region|country|\bland$|bundesland|\bpays$|\bpais$|estado",
    standardise=addresses.standardise_region,
    blocking_parts=no_parts,
    comparison=WORDS,
    min_frequency=0.01,
    is_lossless=True,
)
HOUSE_NUMBER = ColumnType(
    name="house_number",
    title="House number",
    role="place",
    meaning=Meaning.HOUSE_NUMBER,
    rank=110,
    header=r"(house|street|building) ?(no|nr|num|number)\b|h(aus|uis)n",
    fits=Sample.has_digits,
    standardise=addresses.standardise_unit,
    blocking_parts=no_parts,
    comparison=CODES,
    min_frequency=2e-3,
)
UNIT = ColumnType(
    name="unit",
    title="Flat or unit",
    role="place",
    meaning=Meaning.UNIT,
    rank=111,
    header=r"(flat|unit|apt|apartment|suite) ?(no|nr|num|number)\b|^(flat|unit|apt|apartment|suite| )+$",
    fits=Sample.has_digits,
    standardise=addresses.standardise_unit,
    blocking_parts=no_parts,
    # Flats 1A and 1B are neighbours, and hardly ever a slip.
    comparison=Comparison(
        {EXACT: ComparisonLevel("same", 0.97, 0.05, 2), DIFFERENT: ComparisonLevel("different", 0.03, 1)},
        by_equality,
    ),
    min_frequency=0.02,
)
ADDRESS = ColumnType(
    name="address",
    title="Street address",
    role="place",
    meaning=Meaning.ADDRESS,
    rank=120,
    header=r"add?res|\baddr|street|^road( name)?$|stras+e|straat|\brue\b|calle|direcc|domicil|"
    r"indirizzo|endereco|anschrift|地址|住所|所在地|주소",
    recognisers=(Recogniser(100, _is_streets),),
    standardise=standardise_address,
    identifying=1,
    blocking_parts=_address_parts,
    lookup_parts=_line_and_postcode,
    comparison=ADDRESSES,
    swap_group="address",
    is_lossless=True,
    splitter=Splitter(_JOINED_ORDER, frozenset({Meaning.ADDRESS}), _split),
)
