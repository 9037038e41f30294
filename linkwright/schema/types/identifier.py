"""Numbers and codes that identify one entity, such as a passport number or an ISBN."""

from linkwright.levels.standard import CODES
from linkwright.schema.column_type import ColumnType, Recogniser
from linkwright.schema.meanings import Meaning
from linkwright.schema.sample import Sample
from linkwright.text.codes import standardise_code

_REPEATED_DIGIT = "|".join(f"{digit}{{5,}}" for digit in range(1, 10))
PLACEHOLDER_CODES = f"^({_REPEATED_DIGIT}|12345678?9?0?|234567890|987654321)$"


def _fits(sample: Sample) -> bool:
    return sample.matching(r".*\d.*") > 0.5 and sample.distinct > 0.03 and sample.matching(r"\d{1,2}") < 0.9


def _is_codes(sample: Sample) -> bool:
    return sample.matching(r"(?=.*\d)[\w/-]{6,}") > 0.8 and sample.distinct > 0.2


IDENTIFIER = ColumnType(
    name="identifier",
    title="Identifying number",
    role="personal",
    role_if_shared="contact",  # A household's or a practice's number changes with a move, as a phone does.
    form="code",
    meaning=Meaning.IDENTIFIER,
    rank=130,
    header=r"\b(?!(?:no|num|number) of\b)(id|no|nr|num|number|ssn|nhs|mrn|nino|bsn|dni|cpf|isbn|doi|"
    r"ean|upc|gtin|sku|mpn|vat|ein|npi|ref)\b|bar ?code|identif|passport|nummer|numero|model ?no|soc sec",
    fits=_fits,
    recognisers=(Recogniser(70, _is_codes),),
    is_vague=True,
    standardise=standardise_code,
    placeholder_pattern=PLACEHOLDER_CODES,
    is_nearly_unique=True,
    identifying=2,
    comparison=CODES,
    is_lossless=True,
)
