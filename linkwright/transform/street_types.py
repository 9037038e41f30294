"""Shortening the word that says what type of street an address is on, and no other word."""

from linkwright.text.addresses import ENGLISH_STREET_TYPES, PLAIN_STREET_TYPES
from linkwright.transform.capitals import in_case_of


def with_short_street_type(address: str) -> str:
    """Turn "12 Court Road, Elk Grove" into "12 Court Rd, Elk Grove". Other languages' words stay."""
    lines = [line.split() for line in address.split(",")]
    if found := _street_type(lines):
        words, place = found
        written = words[place].rstrip(".")
        words[place] = in_case_of(written, ENGLISH_STREET_TYPES[written.lower()])
    return ", ".join(" ".join(words) for words in lines).strip()


def _street_type(lines: list[list[str]]) -> tuple[list[str], int] | None:
    """Return the line that names the street, and the place of the street's type in it."""
    for words in lines:
        plain = [place for place in _candidates(words) if _short_form(words[place]) in PLAIN_STREET_TYPES]
        # St and Dr before another word may be Saint and Doctor, as in "Main Street St Albans".
        certain = [
            p for p in plain if p == len(words) - 1 or words[p].rstrip(".").lower() not in ("st", "dr")
        ]
        if plain:
            return words, (certain or plain)[-1]
    # Court, Grove and the like also end the names of towns, which come later and have no house number.
    for number, words in enumerate(lines):
        places = _candidates(words)
        if places and (number == 0 or words[0][0].isdigit()):
            return words, places[-1]
    return None


def _candidates(words: list[str]) -> list[int]:
    """Return the places of the street types that follow a name. In "12 The Avenue", Avenue is the name."""
    return [
        place
        for place in range(1, len(words))
        if _short_form(words[place])
        and words[place - 1].lower() != "the"
        and not (place == 1 and _is_house(words[0]))
    ]


def _is_house(word: str) -> bool:
    """Return whether this is a house number, such as 12 or 221b, and not a street's name, such as 5th."""
    return word[0].isdigit() and not word.lower().endswith(("st", "nd", "rd", "th"))


def _short_form(word: str) -> str | None:
    return ENGLISH_STREET_TYPES.get(word.rstrip(".").lower())
