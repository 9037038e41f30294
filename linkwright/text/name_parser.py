"""The parser of people's full names, which serves both matching and Prepare."""

import re
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.tables.cells import TEXT, concatenated
from linkwright.text import names
from linkwright.text.folding import change_where, fill_blanks, fold, fold_all
from linkwright.text.grammar import trained_on
from linkwright.text.hmm import Parsed, Standardiser

# The labels of the words that Prepare puts in each column. A couple's given names stay together.
NAME_PARTS = {
    "title": ("title", "partner_title"),
    "given_name": ("given", "newborn", "own_middle", "own_surname", "and", "partner_given"),
    "middle_name": ("middle", "patronymic", "vietnamese_middle", "partner_middle"),
    "surname": ("surname", "vietnamese_surname", "slavic_surname", "alone"),
    "suffix": ("suffix", "suffix_after_comma"),
}

# A Vietnamese name ends with the given name, after a surname and a middle name that millions share.
_VIETNAMESE_SURNAMES = "nguyen tran pham huynh phan vo bui ngo"
_VIETNAMESE_SURNAMES_OR_GIVEN_NAMES = "hoang vu dang ho duong ly dinh trinh truong"
_VIETNAMESE_MIDDLE_NAMES = "thi duc minh ngoc huu thanh thu quang xuan quoc cong hong thuy bich dieu gia bao"
_PATRONYMIC = re.compile(r"(?i)(вич|ьич|вна|ична|[oei]vna)$")  # A Latin -ovich is as often a surname.
_WORDS_BY_TAG = {
    # Some words are of several sorts, and have tags of their own.
    **{word: [word] for word in ("van", "le", "do", "ms", "md", "al", "of", "family")},
    "junior": ["junior", "senior"],
    "title or name": names.TITLES_OR_NAMES,
    "suffix": [*names.GENERATIONS, *names.QUALIFICATIONS],
    "title": names.TITLES,
    "suffix or name": names.QUALIFICATIONS_OR_NAMES,
    "particle": names.PARTICLES,
    "newborn": names.NEWBORN_WORDS,
    "vietnamese surname": _VIETNAMESE_SURNAMES.split(),
    "vietnamese name": _VIETNAMESE_SURNAMES_OR_GIVEN_NAMES.split(),
    "vietnamese middle": _VIETNAMESE_MIDDLE_NAMES.split(),
}
_TAG_OF_WORD = {word: tag for tag, words in reversed(_WORDS_BY_TAG.items()) for word in words}

# The model sees only tags, so one word stands for all those of its tag: Ann for the known given names, and
# Zuri and Pellow for unknown words. The layouts and their weights are model-written.
_GRAMMAR = """
name: 12*<given_first> <ending> | 6*<surname_first> | 4*<couple> | 2*<vietnamese> | <slavic> | 2*<short>
given_first: 8*<titled> <GIVEN> <MIDDLE>? <SURNAME> | <NEWBORN> <SURNAME>
surname_first: 8*<surnames>, <titled> <GIVEN> <MIDDLE>? <ending> | <surnames> <SUFFIX>, <GIVEN> <MIDDLE>?
    | <TITLE> <surnames>, <GIVEN> <MIDDLE>? | <surnames>, <GIVEN> <MIDDLE>? ,? <TITLE>
    | <surnames>, <NEWBORN> | <surnames>, <GIVEN> <OWN_MIDDLE>? <partner>
surnames: 3*<SURNAME> | <SURNAME> <SURNAME>
couple: 6*<titled> <GIVEN> <OWN_MIDDLE>? <partner> <SURNAME> | <GIVEN> <AND> <PARTNER_GIVEN>
    | 2*<titled> <GIVEN> <OWN_SURNAME> <partner> <SURNAME> | <titled> <GIVEN> <SURNAME> <PARTNER_TITLE>
partner: 3*<AND> <PARTNER_GIVEN> | <AND> <PARTNER_GIVEN> <PARTNER_MIDDLE> | <AND> <TITLE> <PARTNER_GIVEN>
vietnamese: <titled> <VIETNAMESE_SURNAME> ,? <VIETNAMESE_MIDDLE> <GIVEN>
slavic: <GIVEN> <PATRONYMIC> <SURNAME> | 2*<SLAVIC_SURNAME> ,? <GIVEN> <PATRONYMIC>
short: 3*<TITLE> <SURNAME> | 2*<ALONE> | <ALONE>, <TITLE>
titled: 3* | <TITLE>
ending: 6* | <SUFFIX> | , <SUFFIX_AFTER_COMMA> | <SUFFIX>, <SUFFIX_AFTER_COMMA>
TITLE: 12*<title> | 2*<title> <title> | 3*Mr & <title>
title: 6*Mr | Ms | 2*Sir
GIVEN: 90*Ann | 60*Zuri | 24*J | 9*Minh | 3*Md | 3*Al | 3*Hoang | 2*Junior | 2*Mac | 2*JD | 2*Lady | Van
    | Le | Do
MIDDLE: 5*<middle> | <middle> <middle> | <middle> <middle>? <middle>?
middle: 20*Ann | 20*Zuri | 20*B | 3*Thi | Hoang | Ma | Lord | Junior | de Ann | of
SURNAME: 16*<surname> | 3*<particle> <surname> | <particle> <particle> <surname>
surname: 45*Pellow | 20*Ann | 4*Nguyen | Hoang | 3*S | 2*Herr | Senior | Do | Le | Ma | Minh | Das | Boy
    | Иванович
particle: 5*de | 3*van | le | al
SUFFIX: 5*<suffix> | <suffix> <suffix>
suffix: 8*Jr | 3*MD | Junior | & family
SUFFIX_AFTER_COMMA: 3*<letters> | <letters> ,? <letters>
letters: 6*<suffix> | 2*MA | DO | MS
NEWBORN: 4*Baby Boy? | 3*Baby Boy? A | Baby Boy? of <middle>
AND: &
OWN_MIDDLE: 9*B | Ann
OWN_SURNAME: 2*Pellow | Ann
PARTNER_TITLE: & Mrs
PARTNER_GIVEN: 3*Ann | 2*Zuri | J
PARTNER_MIDDLE: 3*B | Ann | Zuri
VIETNAMESE_SURNAME: 4*Nguyen | 2*Hoang | Le | Do
VIETNAMESE_MIDDLE: 8*Thi | 4*Van | 2*Thi Ngoc | Thi Ann | Thi Zuri | Hoang
SLAVIC_SURNAME: <surname>
ALONE: 9*<surname> | Md | Van | Al | Baby
PATRONYMIC: Ivanovna
"""
_EXAMPLES = 4000
_REMEMBERED = {
    label: label for label in ("title", "given", "newborn", "and", "own_surname", *NAME_PARTS["surname"])
}


def tag_of(word: str) -> str:
    """Return what the look-up tables and its shape say of one word of a name."""
    if word.lower() in names.CONJUNCTIONS:
        return "and"
    folded = fold(word)
    letters = folded.replace(" ", "")
    if letters in _TAG_OF_WORD:
        tag = _TAG_OF_WORD[letters]
        # "D.R." and "J.R." are initials, but "M.D." and "D.D.S." are letters after a name.
        is_initials = len(folded) == 3 and len(letters) == 2 and tag not in ("md", "suffix or name", "do")
        return "initial" if is_initials and letters not in names.QUALIFICATIONS else tag
    if len(letters) <= 1 and letters.isascii():
        return "initial"
    if " " in folded and names.TITLES.issuperset(folded.split()):
        return "title"  # Mr/Mrs
    if letters in names.full_forms():
        return "given"
    return "patronymic" if _PATRONYMIC.search(word) else "word"


@cache
def _standardiser() -> Standardiser:
    return trained_on(_GRAMMAR, "name", _EXAMPLES, tag_of, _REMEMBERED)


def parse_names(full_names: pa.Array) -> Parsed:
    """Label each word of names such as "Dr Ann B. van Cole Jr" and "van Cole, Ann B."."""
    is_unusual = pc.or_(pc.invert(pc.string_is_ascii(full_names)), pc.match_substring(full_names, "/"))
    return _standardiser().parse(change_where(full_names, is_unusual, _with_surname_set_off))


def _with_surname_set_off(full_names: pa.Array) -> pa.Array:
    """Put a comma after the surname in the forms that show where it ends without one."""
    # A Han or Hangul name starts with the surname: one character, or two of four, unless a space says more.
    for surname, given in (("+", " HAN+"), ("", "HAN{1,2}"), ("{2}", "HAN{2}")):
        written = rf"^\s*(HAN{surname})({given})\s*$".replace("HAN", r"[\p{Han}\p{Hangul}]")
        full_names = pc.replace_substring_regex(full_names, written, r"\1,\2")
    # Tickets have SURNAME/GIVEN NAMES, in capitals.
    is_ticket = pc.and_not(
        pc.match_substring_regex(full_names, r"^[\p{Lu}' -]+\p{Lu}/\p{Lu}[\p{Lu}'. -]+$"),
        pc.match_substring_regex(full_names, r"\b(MRS?|MS|DR)/"),
    )
    return change_where(full_names, is_ticket, lambda tickets: pc.replace_substring(tickets, "/", ","))


def written_name_parts(full_names: pa.Array) -> list[pa.Array]:
    """Return the `NAME_PARTS` of each name, spelt as they were written. Every word goes into one of them."""
    parsed = parse_names(full_names)
    return [parsed.joined(parsed.labelled(*labels)) for labels in NAME_PARTS.values()]


def standard_name_parts(full_names: pa.Array) -> tuple[pa.Array, pa.Array, pa.Array]:
    """Return the standardised given name, middle names and surname. A couple's are the first one's."""
    parsed = parse_names(full_names).respelt(names.standardise_name)
    given = names.with_twins_marked(parsed.joined(parsed.labelled("given", "newborn")))
    middle = parsed.joined(parsed.labelled("middle", "own_middle", "patronymic", "vietnamese_middle"))
    surname = parsed.joined(parsed.labelled(*NAME_PARTS["surname"]))
    if (own_surnames := parsed.labelled("own_surname")).any():
        surname = fill_blanks(parsed.joined(own_surnames), surname)

    # One word alone is a surname, unless it is a well-known given name.
    known = pa.array([*names.full_forms(), *names.NEWBORN_WORDS], TEXT)
    is_given = pc.and_(pc.is_in(surname, known), np.diff(parsed.starts) == 1)
    given, surname = pc.if_else(is_given, surname, given), pc.if_else(is_given, "", surname)

    # "J.R." is one word, which holds a middle initial.
    has_initials = pc.match_substring_regex(given, "^[a-z] [a-z]( |$)")
    if has_initials.true_count:
        both = concatenated(pc.utf8_slice_codeunits(given, 2), middle, between=" ")
        middle = pc.if_else(has_initials, fold_all(both), middle)
        given = pc.if_else(has_initials, pc.utf8_slice_codeunits(given, 0, 1), given)
    return names.without_husbands_names(given, full_names), middle, surname


def with_commas(full_names: pa.Array, order: str | None) -> pa.Array:
    """Return the names of a column whose `order` is surname-first as "Cole, Ann", which shows that order."""
    if order != "surname-first":
        return full_names
    titles, particles = ("|".join(sorted(words)) for words in (names.TITLES, names.PARTICLES - {"le"}))
    surname = rf"(?i)^\s*((?:(?:{titles})\.?\s+)*(?:(?:{particles})\s+)*[^\s,/]+)"
    letters = "|".join(r"\.?".join(word) for word in sorted({*names.QUALIFICATIONS, *names.GENERATIONS}))
    rest = rf"\s+([^\s,/][^,/]*(?:,\s*(?:{letters})\.?\s*)*)$"
    return pc.replace_substring_regex(full_names, surname + rest, r"\1, \2")
