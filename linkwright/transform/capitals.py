"""Capitalising words, while codes and abbreviations stay in capitals."""

import re

from linkwright.text.addresses import LETTERED_POSTCODE, REGION_CODES

# British, Canadian and Dutch postcodes have letters. Other countries' are digits.
_POSTCODE = re.compile(rf"\b(?i:{LETTERED_POSTCODE})\b|\b\d{{4}} [A-Z]{{2}}\b(?!\.)")
_STREET_AFTER_NUMBER = re.compile(r"\d{4} (?:ST|DR|MT|FT|EL|LA|DE)")  # 1200 ST JOHN ST has no postcode.
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)", re.IGNORECASE)
_ABBREVIATIONS = {
    *("II", "III", "IV", "VII", "VIII", "MD", "DDS", "RN", "CPA", "MBA", "OBE", "MBE", "CBE"),
    *("PO", "NE", "NW", "SE", "SW", "USA", "LLC", "LLP", "PLC"),
}
_MIXED_CASE = {"PHD": "PhD", "GMBH": "GmbH"}
_REGIONS = {code.split()[-1].upper() for code in REGION_CODES.values()}
# These are names, titles or words too, so they are taken for regions only where an address has its region.
_ALSO_WORDS = {"AL", "CO", "CT", "DE", "HI", "IN", "LA", "MA", "ME", "MI", "MO", "MS", "MT", "OH", "ON", "OR"}
_ALSO_WORDS |= {"ACT", "SA", "US", "VIC"}
_ENDING_AFTER_APOSTROPHE = re.compile(r"(?<=\w)['’](?:S|T|Ll|Re|Ve)\b")


def capitalised(text: str) -> str:
    """Return text like "12 McAdam St NW, London SW1A 2AA". A word of mixed case stays as it was typed."""
    text = " ".join(text.split())
    postcodes = [found for found in _POSTCODE.finditer(text) if not _STREET_AFTER_NUMBER.fullmatch(found[0])]
    in_postcode = {place for found in postcodes for place in range(*found.span())}
    is_address = any(character.isdigit() for character in text)

    def change(found: re.Match[str]) -> str:
        if found.start() in in_postcode:
            return found[0].upper()
        follows_comma = text[max(found.start() - 2, 0) : found.start()] == ", "
        ends_text = found.end() == len(text)
        next_word = found.end() + 1
        precedes_postcode = next_word in in_postcode or text[next_word : next_word + 4].isdigit()
        where_region_goes = (
            is_address and found.start() > 0 and (precedes_postcode or (follows_comma and ends_text))
        )
        return _word(found[0], where_region_goes)

    return re.sub(r"[^\s,()]+", change, text)


def _word(word: str, where_region_goes: bool) -> str:
    if not (word.isupper() or word.islower()):
        return word
    if re.search(r"@|://|^www\.", word, re.IGNORECASE):
        return word
    bare = word.strip(".;:\"'")
    if _ORDINAL.fullmatch(bare):
        return word.lower()
    if any(character.isdigit() for character in word):
        return word  # A code, or a house number such as 221B.
    if bare in _ABBREVIATIONS or (bare in _REGIONS and (where_region_goes or bare not in _ALSO_WORDS)):
        return word
    if bare.upper() in _MIXED_CASE:
        return word.replace(bare, _MIXED_CASE[bare.upper()])
    titled = _ENDING_AFTER_APOSTROPHE.sub(lambda ending: ending[0].lower(), word.title())
    return re.sub(r"\bMc([a-z])(?=[a-z]{2})", lambda found: f"Mc{found[1].upper()}", titled)


def in_case_of(written: str, word: str) -> str:
    """Return a lower-case word in the case of the one that it replaces."""
    if written.isupper():
        return word.upper()
    return word.capitalize() if written[0].isupper() else word
