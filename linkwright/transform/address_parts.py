"""A one-line address in parts, each spelt as it was written."""

import re
from functools import cache

from linkwright.text.addresses import REGION_CODES, STREET_WORDS
from linkwright.text.folding import fold

ADDRESS_PARTS = ("house_number", "street", "unit", "city", "region", "postcode")

_POSTCODE = (
    r"[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} ?(?-i:[A-Z]{2})|\d{4,6}(?:-\d{3,4})?"
)
_POSTCODE_LAST = re.compile(rf"(?i)(?:^| )({_POSTCODE})$")
_POSTCODE_FIRST = re.compile(rf"(?i)^({_POSTCODE}) (?=\D+$)")
_UNIT = re.compile(
    r"(?i)(?:\b(?:apt|apartment|flat|unit|suite|ste|room)\b\.? ?#?|# ?)(?:[a-z]?\d[\w-]*|[a-z])\b"
)
_HOUSE = r"\d+[a-zA-Z]?(?:[-/]\d+[a-zA-Z]?)?"
_HOUSE_FIRST, _HOUSE_LAST = re.compile(rf"^({_HOUSE})(?: |$)"), re.compile(rf" ({_HOUSE})$")
# Their number is not a house's.
_NUMBERED = re.compile(r"(?i)\b(box|bag|postfach|postbus|route|highway|hwy) \S+$")
_COMPASS = {"n", "s", "e", "w", "ne", "nw", "se", "sw"}
_LONGEST_REGION = 4  # Words: "United States of America".


def address_parts(address: str) -> tuple[str, ...]:
    """The `ADDRESS_PARTS` of an address. No word is lost: what can't be placed stays with the street."""
    lines = [line for piece in re.split(r"[,;\n]", address) if (line := " ".join(piece.split()))]
    unit = next((found for at in range(len(lines)) if (found := _take(lines, at, _UNIT, 0))), "")
    if len(lines) > 1 and re.fullmatch(_HOUSE, lines[0]):
        lines[:2] = [" ".join(lines[:2])]
    if len(lines) > 1 and re.fullmatch(_HOUSE, lines[1]) and len(lines[1]) < 4:
        lines[:2] = [" ".join(lines[:2])]
    if len(lines) == 1:
        lines = _street_and_rest(lines[0])
    if not lines:
        return "", "", unit, "", "", ""
    street, place = lines[:1], lines[1:]
    country = _take_region(place, postcode_seen=False)
    postcode = _take(place, -1, _POSTCODE_LAST) or _take(place, -1, _POSTCODE_FIRST)
    region = ", ".join(filter(None, (_take_region(place, postcode_seen=bool(postcode)), country)))
    city = place.pop() if place and not re.match(r"\d", place[-1]) else ""
    street += place
    house = next((found for at in range(len(street)) if (found := _take(street, at, _HOUSE_FIRST))), "")
    if not house and not _NUMBERED.search(street[0]):
        house = _take(street, 0, _HOUSE_LAST)
    return house, ", ".join(street), unit, city, region, postcode


def _take(lines: list[str], at: int, pattern: re.Pattern[str], group: int = 1) -> str:
    """Cut what the pattern finds out of one line, which goes if nothing else is on it."""
    found = pattern.search(lines[at]) if lines else None
    if not found:
        return ""
    lines[at] = " ".join(f"{lines[at][: found.start()]} {lines[at][found.end() :]}".split())
    if not lines[at]:
        del lines[at]
    return found[group]


@cache
def _regions() -> set[str]:
    return {*REGION_CODES, *REGION_CODES.values()}


def _take_region(place: list[str], *, postcode_seen: bool) -> str:
    """A state or country at the end. New York and Washington are cities too, where no other city is named."""
    words = place[-1].split() if place else []
    for count in range(min(len(words), _LONGEST_REGION), 0, -1):
        written = " ".join(words[-count:])
        name = fold(written.replace(".", ""))
        is_code = len(name) <= 3 and written.isupper()
        if name not in _regions():
            continue
        if count == len(words) and (is_code or len(place) > 1):
            return place.pop()
        if count == len(words):
            break
        if is_code or postcode_seen:
            place[-1] = " ".join(words[:-count])
            return written
    return ""


def _street_and_rest(line: str) -> list[str]:
    """With no commas, only a postcode shows that a place follows the street."""
    if found := re.fullmatch(rf"(\D+ {_HOUSE}) ((?:{_POSTCODE}) \D+)", line):
        return [found[1], found[2]]
    words = line.split()
    if not _POSTCODE_LAST.search(line) or _NUMBERED.search(line):
        return [line]
    end = next((at + 1 for at in range(2, len(words) - 1) if fold(words[at]) in STREET_WORDS), None)
    if end is None:
        return [line]
    end += fold(words[end]) in _COMPASS
    return [" ".join(words[:end]), " ".join(words[end:])]
