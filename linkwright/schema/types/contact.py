"""E-mail addresses, websites and phone numbers."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.levels import kernels
from linkwright.levels.comparison import ALIKE, DIFFERENT, PART, ComparisonLevel
from linkwright.levels.several_values import by_best_pair
from linkwright.levels.standard import CODES, by_kernel
from linkwright.schema.column_type import ColumnType, Recogniser
from linkwright.schema.meanings import Meaning
from linkwright.schema.sample import Sample
from linkwright.schema.types.identifier import PLACEHOLDER_CODES
from linkwright.text.contacts import standardise_email, standardise_phone
from linkwright.text.patterns import matching

_PHONE = r"(?=(\D*\d){9})(\+|\(|0|\d+[ .-]\d+[ .-])[\d ()./-]{6,18}"
_INTERNET_ADDRESSES = replace(
    CODES,
    levels={
        **CODES.levels,
        ALIKE: ComparisonLevel("same name, other provider", 0.02, 1e-4),
        DIFFERENT: ComparisonLevel("different", 0.08, 1),
    },
    prepare=by_kernel(kernels.EMAIL),
)


def _standardise_website(values: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(values), r"^\s*(https?://)?(www\.)?|[/\s]+$", "")


EMAIL = ColumnType(
    name="email",
    title="E-mail address",
    role="personal",
    meaning=Meaning.EMAIL,
    rank=10,
    header=r"e ?mail|\bmail$|courriel|correo",
    fits=lambda sample: sample.matching(r".*@.*") > 0.3,
    recognisers=(Recogniser(10, lambda sample: sample.matching(r"\S+@\S+\.\S+([\s,;|/]+\S+@\S+)*") > 0.6),),
    hallmark="@",
    standardise=standardise_email,
    placeholder_pattern=r"^(no[._-]?(ne|e?mail|reply|body)?|unknown|n/?a|test|null|x+|dummy|refused)@|^[^@]{0,7}$",
    is_nearly_unique=True,
    is_invalid=lambda cells: ~matching(cells, r"[^@\s]@[^@\s]+\.[^@\s.]{2}"),
    identifying=2,
    comparison=by_best_pair(_INTERNET_ADDRESSES),
    swap_group="email",
    swapped_level=PART,
)
WEBSITE = ColumnType(
    name="website",
    title="Website",
    role="contact",
    meaning=Meaning.WEBSITE,
    rank=20,
    header=r"web ?site|\burl\b|homepage|domain",
    recognisers=(Recogniser(20, lambda sample: sample.matching(r"(?i)(https?://|www\.)\S+") > 0.6),),
    standardise=_standardise_website,
    comparison=_INTERNET_ADDRESSES,
)
PHONE = ColumnType(
    name="phone",
    title="Phone number",
    role="contact",
    form="code",
    meaning=Meaning.PHONE,
    rank=30,
    header=r"phone|\btel\b|telef|mobil|\bcell\b|\bfax\b|handy|movil|celular|portable|电话",
    fits=Sample.has_digits,
    recognisers=(Recogniser(50, lambda sample: sample.matching(_PHONE) > 0.7),),
    hallmark=r"(\d\D*){5}",
    standardise=standardise_phone,
    placeholder_pattern=PLACEHOLDER_CODES + r"|^\d{1,4}$",
    is_nearly_unique=True,
    identifying=1,
    comparison=by_best_pair(CODES),
    swap_group="phone",
    swapped_level=PART,
    is_lossless=True,
    lossy_pattern=r"\pL",
)
