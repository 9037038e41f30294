"""People's names: titles, generations, nicknames, and a full name's parts."""

from collections import defaultdict
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
from nicknames import NickNamer

from linkwright.prepare.words import fill_blanks, respell, spelling_table, text

_SEX_OF_TITLE = spelling_table(
    "m mr mister herr monsieur senor dhr sir, f mrs ms miss frau madame mme mlle sra mevr"
)
TITLES = {*_SEX_OF_TITLE, "dr", "prof", "professor", "doctor", "rev", "revd", "mx", "esq", "phd"} - {"m", "f"}
_GENERATIONS = spelling_table("jr jnr junior, sr snr senior, ii 2nd, iii 3rd, iv 4th")
_SEXES = spelling_table(
    "m male man men boy masculin masculino maschio mannlich homme hombre muzhskoy,"
    "f female woman women girl feminin femenino feminino femmina weiblich w femme mujer vrouw v zhenskiy zh"
)
SEX_WORDS = set(_SEXES)
_NOT_NAMES = dict.fromkeys([*TITLES, *_GENERATIONS], "")


def standardise_name(values: pa.Array) -> pa.Array:
    """Without titles and generations, unless that is all there is: Senior is a surname too."""
    untitled = respell(values, dict.fromkeys(TITLES, ""))
    return fill_blanks(respell(untitled, _NOT_NAMES), untitled)


def standardise_sex(values: pa.Array) -> pa.Array:
    """m or f, from a sex or a title. Other codes stay as they are."""
    unstated = dict.fromkeys([*TITLES, "u", "x", "other"], "")
    return respell(values, {**unstated, **_SEX_OF_TITLE, **_SEXES})


def sex_by_title(names: pa.Array) -> pa.Array:
    return respell(names, {title: sex for title, sex in _SEX_OF_TITLE.items() if title != sex}, only=True)


def generation(names: pa.Array) -> pa.Array:
    """Jr, Sr, III and the like, where a name has one."""
    return respell(names, _GENERATIONS, only=True)


def split_name(names: pa.Array) -> tuple[pa.Array, pa.Array, pa.Array]:
    """Standardised given name, middle names and surname, from "Ann B. Cole" or "Cole, Ann B."."""
    names = pc.replace_substring_regex(names, rf"(?i),\s*({'|'.join(_NOT_NAMES)})\.?\s*$", "")
    names = standardise_name(pc.replace_substring_regex(names, r"^([^,]+),([^,]+)$", r"\2 \1"))
    # A Han or Hangul name is written as one word, with the surname in its first character.
    names = pc.replace_substring_regex(
        names, r"^([\p{Han}\p{Hangul}]) ?([\p{Han}\p{Hangul}]{1,2})$", r"\2 \1"
    )
    rest, surname = _cut(names, at_end=True)
    given, middle = _cut(rest, at_end=False)
    return given, middle, surname


def _cut(values: pa.Array, *, at_end: bool) -> tuple[pa.Array, pa.Array]:
    padded = pc.binary_join_element_wise(*((text(""), values) if at_end else (values, text(""))), text(" "))
    halves = pc.split_pattern(padded, " ", max_splits=1, reverse=at_end)
    first, second = (pc.utf8_trim_whitespace(pc.list_element(halves, half)) for half in (0, 1))
    return first, second


def main_form(names: pa.Array) -> pa.Array:
    """Each nickname replaced by one of its full names, so that Bill and William fall into one block."""
    return respell(
        names, {name: min(forms, key=_fewest_nicknames_last) for name, forms in full_forms().items()}
    )


def _fewest_nicknames_last(name: str) -> tuple[int, int, str]:
    return -len(_nicknames().get(name, ())), -len(name), name


@cache
def _nicknames() -> dict[str, set[str]]:
    return dict(NickNamer().nickname_lookup)


@cache
def full_forms() -> dict[str, set[str]]:
    """For each known given name, itself and the names that it is short for."""
    forms: dict[str, set[str]] = defaultdict(set)
    for full, shorts in _nicknames().items():
        for name in (full, *shorts):
            forms[name] |= {name, full}
    return dict(forms)
