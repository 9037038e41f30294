"""The parser of one-line addresses, which serves both matching and Prepare."""

import re
from functools import cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.tables.cells import concatenated, is_filled, text
from linkwright.text import addresses
from linkwright.text.folding import change_either, fill_blanks, fold, fold_all, map_values
from linkwright.text.grammar import trained_on
from linkwright.text.hmm import Parsed, Standardiser
from linkwright.text.patterns import has_pattern, replace_pattern

STREET_LABELS = ("street", "street_named_first", "street_named_last")
# The labels of the words that Prepare puts in each column.
ADDRESS_PARTS = {
    "house_number": ("house",),
    "street": (*STREET_LABELS, "building", "district", "box", "box_number"),
    "unit": ("unit",),
    "city": ("city",),
    "region": ("region", "county", "country", "unknown_country"),
    "postcode": ("postcode", "british_postcode"),
}
# A standard address is its line, which is the house number and the street. Where it has more, all the other
# parts follow, each after the mark.
STANDARD_PARTS = ("line", "unit", "town", "postcode", "region")
PART_MARK = " | "

_SHAPES = {
    "number": r"\d{1,2}",
    "three digits": r"\d{3}",
    "four digits": r"\d{4}",
    "five digits": r"\d{5,6}",
    "postcode": r"\d{5}-\d{3,4}|\d{4}-\d{3}|\d{3}-\d{4}|[a-z]{1,2}-\d{4,5}|\d{4}[a-z]{2}",
    "lettered postcode": addresses.LETTERED_POSTCODE,
    "ordinal": r"\d+(st|nd|rd|th|er|eme|º|ª|°)",
    "polish postcode": r"\d\d-\d{3}",
    "house": r"\d+-?[a-z]|\d+[a-z]?([-/]\d+[a-z]?)+|\d+bis",
    "outward code": r"[a-z]{1,2}\d[a-z\d]?",
    "inward code": r"\d[a-z][a-z\d]",
    "numbered unit": r"(#|apt\.?#?|unit|flat|ste\.?)([a-z]?-?\d.*|[a-z])",
    "unit": "#",
    "mark": "[-/&]",
    "care of": "c/o",
    "leading street type": "c/",
    "code": r".*\d.*",
}
_SHAPE = re.compile("|".join(f"(?P<shape{at}>{shape})" for at, shape in enumerate(_SHAPES.values())))
_COUNTIES = (
    "kent essex surrey sussex devon dorset cornwall somerset norfolk suffolk cumbria middlesex midlands"
)
_TOWN_STARTS = "new san santa los las fort port lake mount saint el british"
_WORDS_BY_TAG = {
    # Some words are of several sorts, and have tags of their own.
    "st": ["st", "dr"],
    "ct": ["ct"],
    "fl": ["fl"],
    "de": ["de", "la", "al", "on", "in"],
    "avenue": ["avenue", "ave", "boulevard", "blvd", "place", "plaza"],
    "route": ["route", "rte", "highway", "hwy"],
    "compass": addresses.COMPASS_POINTS,
    "street type": addresses.PLAIN_STREET_TYPES,
    "street or town ending": addresses.ENGLISH_STREET_TYPES,
    "leading street type": addresses.LEADING_STREET_TYPES,
    "ordinal": addresses.ORDINALS,
    "unit": addresses.UNIT_WORDS,
    "floor": addresses.FLOOR_WORDS,
    "no": addresses.NUMBER_WORDS,
    "bis": ["bis"],
    "storey": ["ground", "top", "basement", "rear", "front"],
    "box": addresses.BOX_WORDS,
    "post": ["po", "gpo", "post", "office", "private", "locked"],
    "building": ["house", "cottage", "farm", "lodge", "mansions", "tower", "hall", "centre", "center"],
    "particle": ["the", "of", "upon", "du", "des", "del", "della", "di", "da", "do", "le", "am", "an", "der"],
    "town start": _TOWN_STARTS.split(),
    "state code": addresses.STATE_CODES.values(),
    "country": [*addresses.COUNTRY_CODES, "us", "uk"],
    "home nation": ["england", "scotland"],
    "state": addresses.STATE_CODES,
    "county": _COUNTIES.split(),
    "end of state": [name.split()[-1] for name in addresses.STATE_CODES],
    "in country": ["united", "states", "america", "kingdom", "britain", "zealand", "africa", "republic"],
}
_TAG_OF_WORD = {word: tag for tag, words in reversed(_WORDS_BY_TAG.items()) for word in words}

# The model sees only tags, so one word stands for all those of its tag: Oak for the unknown words, 12 for
# the short numbers, and so on. The layouts and their weights are model-written.
_GRAMMAR = """
address: 16*<line> | 12*<line> <comma> <american> | 8*<line> <comma> <british> | 12*<line> <comma> <european>
    | 4*<line>, <CITY> <abroad> | <numbered> <CITY> | 2*<reversed> | 2*<fragment>
fragment: <UNIT> | <HOUSE> | <CITY> ,? <REGION> ,? <POSTCODE>? | <CITY>, <COUNTY> ,? <BRITISH_POSTCODE>?
    | <POSTCODE> <CITY>, <COUNTRY>
american: 6*<CITY> ,? <REGION> <POSTCODE> <abroad> | 2*<CITY> ,? <REGION> <abroad> | <CITY> ,? <POSTCODE>
    | <CITY>, <REGION>, <POSTCODE> <abroad> | <CITY> ,? <REGION> ,? <BRITISH_POSTCODE> <abroad> | <POSTCODE>
british: 3*<CITY> ,? <BRITISH_POSTCODE> <abroad> | 2*<CITY> <comma> <COUNTY> ,? <BRITISH_POSTCODE> <abroad>
    | 2*<DISTRICT>, <CITY> <county>? ,? <BRITISH_POSTCODE> <abroad> | <CITY>, <COUNTY> | <BRITISH_POSTCODE>
county: , <COUNTY>
european: 8*<POSTCODE> <CITY> <abroad> | <POSTCODE> <CITY> <comma> <REGION> <abroad>
    | <POSTCODE>, <CITY> <abroad> | <CITY>, <POSTCODE> <abroad>
    | <BRITISH_POSTCODE> <CITY> <abroad>
reversed: <POSTCODE>? <CITY>, <numbered> | <CITY> ,? <POSTCODE>, <numbered>
abroad: 16* | 8*<comma> <COUNTRY> | , <UNKNOWN_COUNTRY>
UNKNOWN_COUNTRY: Oak | Oak Oak | Oak Oak Oak
comma: 2*, | 1*
line: 12*<numbered> | 4*<numbered> ,? <UNIT> | 3*<UNIT> ,? <numbered> | 2*<street> | <BUILDING>, <numbered>
    | <UNIT> ,? <BUILDING>, <numbered> | <BUILDING>, <street> | 2*<BOX> <BOX_NUMBER>
numbered: 9*<HOUSE> <STREET> | 2*<HOUSE> ,? <STREET_NAMED_LAST> | 2*<STREET_NAMED_LAST> ,? <HOUSE>
    | 3*<STREET_NAMED_FIRST> <HOUSE> | <STREET> ,? <HOUSE>
street: 4*<STREET> | <STREET_NAMED_LAST> | <STREET_NAMED_FIRST>
HOUSE: 16*12 | 8*123 | 6*1234 | 2*12345 | 4*12a | 12 bis | 2*12 B | No 12 | D7 | 12-140 | 12x4z | <range>
range: <digits> - 14 | <digits> 1/2
digits: 12 | 123 | 1234
STREET: Oakweg
    | 12*<named> <type> | 3*N <named> <type> | 2*<named> <type> NW | 3*<named> | N? Oak? Route <number>
named: 10*<name> | 4*<name> <name> | <name> <name> <name>
name: 40*Oak | 5*5th | 2*Court | 2*Lake | 2*The | St | Ohio | York | Kent | Flat | Hall | Post | France | B
    | North | Avenue | de | Oakweg | Box | Via | MG | CO
type: Oakweg | 8*Road | 4*St | 3*Avenue | 4*Close | Ct | Highway
STREET_NAMED_LAST: <leading> <particles>? <foreign> <foreign>?
leading: 6*Rue | 2*Avenue | Route
particles: 2*de | 2*du | de la
foreign: Po | 20*Oak | Saint | St | France | du Oak | 8 Oak
STREET_NAMED_FIRST: 5*Oakweg | 3*Oak Oak? Oakweg | 2*Oak Oak? | Am der? Oak | Oak Oakweg
    | Oak Oak? Allee | Oak Oak Oak
UNIT: 10*Apt <number> | 3*#4 | Apt #4 | 2*5th Floor | Floor <number> | Fl 4 | Apt <number> ,? Floor 4
    | Ground Floor Flat? | Ground Flat?
number: 6*12 | 3*123 | 1234 | 3*4B | 2*B | B4 | 4-B2
BUILDING: 3*<name> <name>? House | c/o Oak Oak | <name> Court | <name> <name>?
BOX: 4*PO Box | 2*Box | Post Office Box | P O Box
BOX_NUMBER: 12 | 123 | 1234 | 12345 | 12a
DISTRICT: <town>
CITY: <town>
town: 40*Oak | 8*Oak Oak | 6*San Oak | 2*New York | 2*North Oak | 2*St Oak | 2*Oak Grove | Ohio | Kent
    | York | Oak upon der? Oak | Oak on Oak | La Oak | Le Oak | Oak Lake Oak? | Oak Oak Oak | Ohio Oak
    | Oakweg
    | Mexico Oak?
REGION: 20*NY | 2*CT | 2*FL | 2*LA | NE | 6*Ohio | 2*New York | North York | 4*Oak | Oak Oak
    | New South Wales | New Mexico | West Ohio | South Australia | RM
COUNTY: 10*Kent | 2*West Kent | 2*Co Oak | 3*England
COUNTRY: 20*France | 4*United States | United States of America | New Zealand | South Africa | England | Wales
    | DE | CA | 2*FR | 2*PL
POSTCODE: 12*12345 | 5*1234 | 2*12345-6789 | 1234 AB | 1234 XY | 12-345 | 123 45
BRITISH_POSTCODE: 8*RG1 1AA | 2*RG11AA | N1 2ND | RG1
"""
_EXAMPLES = 5000
_REMEMBERED = {
    **{label: label for label in ("house", "district", "city")},
    **dict.fromkeys([*STREET_LABELS, "box"], "street"),
    **dict.fromkeys(ADDRESS_PARTS["postcode"], "postcode"),
}

# Most cells hold only a house number and a street, and need no parsing to be compared.
_PLAIN = rf"(?i)^(\d+ )?[a-z]+( [a-z]+)?( ({'|'.join(addresses.ENGLISH_STREET_TYPES)}))?$|^$"
# A source may have only this of an address that others give whole. These are the forms of five digits, of
# Britain and of Canada.
_LONE_POSTCODE = rf"(?i)^\s*(\d{{5}}(-\d{{4}})?|{addresses.LETTERED_POSTCODE})\s*$"
_PO_BOX = r"\b(g?p ?o |post office )?(box|pob|pobox) "
_UNIT_OR_BOX = (
    rf"(?i)\b({'|'.join(sorted({*addresses.UNIT_WORDS, *addresses.FLOOR_WORDS, *addresses.BOX_WORDS}))})\b"
)


def tag_of(word: str) -> str:
    """Return what the look-up tables and its shape say of one word of an address."""
    if shape := _SHAPE.fullmatch(word.lower().rstrip(".")):
        return list(_SHAPES)[int(str(shape.lastgroup).removeprefix("shape"))]
    letters = fold(word).replace(" ", "")
    if letters in _TAG_OF_WORD:
        return _TAG_OF_WORD[letters]
    if letters.endswith(addresses.STREET_ENDINGS):
        return "street with ending"
    if letters.endswith("shire"):
        return "county"
    return {1: "letter", 2: "two letters"}.get(len(letters), "word")


@cache
def _standardiser() -> Standardiser:
    return trained_on(_GRAMMAR, "address", _EXAMPLES, tag_of, _REMEMBERED)


def parse_addresses(values: pa.Array) -> Parsed:
    """Label each word of addresses such as "Flat 2, 221b Baker Street, London NW1 6XE"."""
    # A line break or a semicolon parts two lines as a comma does, unless it ends an entity such as &eacute;.
    lines = replace_pattern(values, r"(^|\s)([^\s&]*);", r"\1\2,")
    return _standardiser().parse(pc.replace_substring(lines, "\n", ","))


def written_address_parts(values: pa.Array) -> list[pa.Array]:
    """Return the `ADDRESS_PARTS` of each address, spelt as they were written. Every word goes into one."""
    parsed = parse_addresses(values)
    return [parsed.joined(parsed.labelled(*labels), commas=True) for labels in ADDRESS_PARTS.values()]


def standardise_address(values: pa.Array) -> pa.Array:
    """Return each address with its parts in one order and spelling, that of `STANDARD_PARTS`."""
    is_plain = pc.and_not(has_pattern(values, _PLAIN), has_pattern(values, _UNIT_OR_BOX))
    return change_either(values, is_plain, addresses.standardise_street, _standardise_others)


def standard_part(standard: pa.Array, name: str) -> pa.Array:
    """Return one of the `STANDARD_PARTS` of each standard address, or "" where it has none."""
    place = STANDARD_PARTS.index(name)
    return pc.list_element(pc.split_pattern(concatenated(standard, PART_MARK * place), PART_MARK), place)


def house_and_place(standard: pa.Array) -> pa.Array:
    """Return each standard address's house number with its postcode or else its town, or "" without these."""
    house = pc.extract_regex(standard, r"^(?P<house>\d*)").field("house").cast(standard.type)
    place = fill_blanks(standard_part(standard, "postcode"), standard_part(standard, "town"))
    return pc.if_else(is_filled(house) & is_filled(place), concatenated(house, place, between=" "), text(""))


def _standardise_others(values: pa.Array) -> pa.Array:
    return change_either(values, has_pattern(values, _LONE_POSTCODE), _as_postcode, _standardise_lines)


def _as_postcode(values: pa.Array) -> pa.Array:
    postcodes, nothing = addresses.standardise_postcode(pc.utf8_trim_whitespace(values)), text("")
    return concatenated(nothing, nothing, nothing, postcodes, nothing, between=PART_MARK)


def _standardise_lines(values: pa.Array) -> pa.Array:
    unspaced = partial(map_values, change=addresses.standardise_unspaced)
    return change_either(values, has_pattern(values, addresses.UNSPACED), unspaced, standardise_by_parsing)


def standardise_by_parsing(values: pa.Array) -> pa.Array:
    """Return what `standardise_address` does, without its fast path."""
    parsed = parse_addresses(values)

    def part(*labels: str) -> pa.Array:
        return parsed.joined(parsed.labelled(*labels))

    house = replace_pattern(part("house"), r"(\d)[ -](\pL|bis)$", r"\1\2")
    box = replace_pattern(fold_all(part("box", "box_number")), _PO_BOX, "po box ")
    street = part("building", *STREET_LABELS)
    line = addresses.standardise_street(concatenated(house, street, box, between=" "))
    others = [
        addresses.standardise_unit(replace_pattern(part("unit"), r"(\pL{3})\.?(\d)", r"\1 \2")),
        addresses.standardise_place(part("district", "city")),
        addresses.standardise_postcode(part(*ADDRESS_PARTS["postcode"])),
        fold_all(part(*ADDRESS_PARTS["region"])),
    ]
    has_more = pc.not_equal(concatenated(*others), text(""))
    return pc.if_else(has_more, concatenated(line, *others, between=PART_MARK), line)
