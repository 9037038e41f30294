"""An address and its parts."""

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.levels import kernels
from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    EXACT,
    PART,
    SWAPPED,
    TYPO,
    VARIANT,
    Comparison,
)
from linkwright.levels.comparison import ComparisonLevel as Level
from linkwright.levels.standard import CODES, WORDS, by_kernel
from linkwright.schema.column_type import ColumnType, Recogniser, no_parts
from linkwright.schema.sample import Sample
from linkwright.text.addresses import STREET_WORDS, standardise_address, standardise_place, standardise_region
from linkwright.text.codes import standardise_code

_POSTCODE = r"(?i)[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} ?[a-z]{2}|\d{5}-\d{4}"


def _standardise_postcode(values: pa.Array) -> pa.Array:
    return standardise_code(pc.replace_substring_regex(values, r"^(\d{5})-\d{4}$", r"\1"))


def _is_numeric_postcodes(sample: Sample) -> bool:
    return sample.matching(r"\d{4,5}") > 0.9 and sample.matching(r"(18|19|20)\d\d") < 0.7


def _is_streets(sample: Sample) -> bool:
    return sample.share(lambda words: 1 < len(words) < 12 and STREET_WORDS.intersection(words)) > 0.5


POSTCODE = ColumnType(
    name="postcode",
    title="Postcode",
    role="place",
    rank=40,
    header=r"post ?code|postal|\bzip|\bplz\b|postleit|\bcap$|\bcep$|\bcp$|pin ?code|indeks|邮编",
    fits=Sample.has_digits,
    recognisers=(
        Recogniser(60, lambda sample: sample.matching(_POSTCODE) > 0.6),
        Recogniser(80, _is_numeric_postcodes),
    ),
    standardise=_standardise_postcode,
    placeholder_pattern=r"^(9{5,}|zz99.*)$",
    comparison=CODES,
    min_frequency=1e-4,
    keeps_meaning=True,
    is_code=True,
)
PLACE = ColumnType(
    name="place",
    title="Town or place",
    role="place",
    rank=50,
    header=r"(?<![aio])city|town|suburb|(?<!re)place|locality|village|municip|\bort\b|(wohn|geburts)ort|stadt|"
    r"ville|ciudad|citta|cidade|plaats|gorod|comun|lieu|county|district|borough|城市",
    standardise=standardise_place,
    comparison=WORDS,
    min_frequency=1e-3,
    keeps_meaning=True,
)
REGION = ColumnType(
    name="region",
    title="State or country",
    role="place",
    rank=60,
    header=r"\bstate\b|provin|region|country|\bland$|bundesland|\bpays$|\bpais$|estado",
    standardise=standardise_region,
    blocking_parts=no_parts,
    comparison=WORDS,
    min_frequency=0.01,
    keeps_meaning=True,
)
HOUSE_NUMBER = ColumnType(
    name="house_number",
    title="House number",
    role="place",
    rank=110,
    header=r"(house|street|building|flat|unit|apt) ?(no|nr|num|number)\b|h(aus|uis)n|^(apt|unit|apartment)$",
    fits=Sample.has_digits,
    standardise=standardise_code,
    blocking_parts=no_parts,
    comparison=CODES,
    min_frequency=2e-3,
)
ADDRESS = ColumnType(
    name="address",
    title="Street address",
    role="place",
    rank=120,
    header=r"add?res|\baddr|street|stras+e|straat|\brue\b|calle|direcc|domicil|indirizzo|endereco|anschrift|地址",
    recognisers=(Recogniser(100, _is_streets),),
    standardise=standardise_address,
    identifying=1,
    comparison=Comparison(
        {
            EXACT: Level("same", 0.7, 1e-5, 2),
            TYPO: Level("same but for spelling", 0.15, 1e-5, 2),
            PART: Level("one within the other", 0.05, 1e-4, 2),
            CLOSE: Level("same street, number one digit apart", 0.02, 2e-4, 2),
            VARIANT: Level("same street, other number", 0.01, 1e-3, 2),
            ALIKE: Level("a little alike", 0.02, 2e-3, 1),
            SWAPPED: Level("in the other column", 0.01, 1e-5, 1),
            DIFFERENT: Level("different", 0.04, 1),
        },
        by_kernel(kernels.ADDRESS),
    ),
    swap_group="address",
    keeps_meaning=True,
)
ADDRESS_PARTS = (HOUSE_NUMBER, ADDRESS, PLACE, REGION, POSTCODE)
