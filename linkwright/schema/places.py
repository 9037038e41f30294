"""The parts of an address that no header names. A town or a house number shows only beside a street."""

from collections.abc import Callable

from linkwright.schema import plain_type
from linkwright.schema.meanings import Meaning
from linkwright.schema.proposal import Proposal, with_meaning

_MAX_REGIONS = 100  # A column with more values holds towns.
_MAX_PLACE_WORDS = 2.5  # On average.


def without_false_postcodes(columns: list[Proposal]) -> list[Proposal]:
    """Retype bare numbers that look like postcodes, unless one is beside an address that has no other."""
    postcodes = with_meaning(columns, Meaning.POSTCODE)
    doubtful = [each for each in postcodes if not each.is_labelled and each.matching(r"\d+") > 0.9]
    is_placed = bool(with_meaning(columns, Meaning.ADDRESS, Meaning.TOWN))
    if doubtful and doubtful == postcodes:
        best = max(doubtful, key=lambda each: each.reliability)
        # Neighbours share a postcode, and so do rows that match.
        is_shared = best.samples[0].distinct < 0.9 or best.agreement.kappa > 0.5
        if (is_placed and is_shared) or best.is_unheaded:
            doubtful.remove(best)
    return [each.typed(plain_type("number")) if each in doubtful else each for each in columns]


def with_address_parts(columns: list[Proposal]) -> list[Proposal]:
    """Beside an address, take the columns with neither a header nor a type for its other parts."""
    streets = with_meaning(columns, Meaning.ADDRESS)
    if not (streets or with_meaning(columns, Meaning.POSTCODE)):
        return columns

    def with_one(meaning: Meaning, test: Callable[[Proposal], bool]) -> list[Proposal]:
        found = [each for each in columns if each.kind.is_vague and each.is_unheaded and test(each)]
        found = [each for each in found if each.filled > 0.5]
        if with_meaning(columns, meaning) or not found:
            return columns
        best = max(found, key=lambda each: each.strength)
        return [each.read_as(meaning) if each is best else each for each in columns]

    def is_place(column: Proposal) -> bool:
        return column.has_words and column.length < _MAX_PLACE_WORDS and not column.note

    def has_numbers(pattern: str, min_share: float) -> Callable[[Proposal], bool]:
        return lambda column: column.matching(pattern) > min_share and not column.is_years

    if streets:
        columns = with_one(Meaning.POSTCODE, has_numbers(r"\d{4,6}(-\d+)?", 0.5))
    if streets and streets[0].matching(r"\d.*|.*\d\w?") < 0.5:
        columns = with_one(Meaning.HOUSE_NUMBER, has_numbers(r"\d{1,5}\w?", 0.7))
    columns = with_one(Meaning.TOWN, is_place)
    return with_one(Meaning.REGION, lambda each: is_place(each) and each.values <= _MAX_REGIONS)
