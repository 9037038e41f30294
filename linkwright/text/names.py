"""People's names: titles, generations, nicknames, and a full name's parts."""

from collections import defaultdict
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
from nicknames import NickNamer

from linkwright.text.folding import fill_blanks, respell, spelling_table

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
_PARTICLES = "(?:van|von|de[lnr]?|della|d[aiu]|d[ao]s|te[nr]|el|la|le|ibn|abu|mac|mc|st)"
QUALIFICATIONS = (
    "md dds dmd dvm phd dphil psyd pharmd llb llm rn lpn aprn cpa cfa mba msc bsc mph mbbs mbchb "
    "frcs frcp mrcp mrcgp facs facp lcsw obe mbe cbe qc esq"
)
_QUALIFICATIONS_AFTER_COMMA = "DO MA BA PA MS BS PE OD DC JD NP JP KC MP"  # These are also names or initials.


def without_qualifications(names: pa.Array, words: int) -> pa.Array:
    """Names without the letters that follow them, such as MD or Ph.D., where that leaves so many words.

    Md is also a given name, and "Cole, M.D." may be a surname with initials.
    """
    anywhere, after_comma = (
        "|".join(r"\.?".join(letters) for letters in listed.split())
        for listed in (QUALIFICATIONS, _QUALIFICATIONS_AFTER_COMMA)
    )
    ending = rf"(?:(?:[\s,]+(?i:{anywhere})|\s*,\s*(?:{after_comma}))\.?)+\s*$"
    suspects = pc.match_substring_regex(names, ending)
    if not suspects.true_count:
        return names
    name = rf"^\s*((?:[^\s,]+[\s,]+){{{words - 1},}}?[^\s,]+)"
    shortened = pc.replace_substring_regex(names.filter(suspects), name + ending, r"\1")
    return pc.replace_with_mask(names, suspects, shortened)


def standardise_surname(values: pa.Array) -> pa.Array:
    return standardise_name(without_qualifications(values, words=1))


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
    names = without_qualifications(names, words=2)
    names = pc.replace_substring_regex(names, rf"(?i),\s*({'|'.join(_NOT_NAMES)})\.?\s*$", "")
    # A Han or Hangul name starts with the surname: one character, or two of four, unless a space says more.
    for surname, given in (("+", " HAN+"), ("", "HAN{1,2}"), ("{2}", "HAN{2}")):
        written = f"^(HAN{surname})({given})$".replace("HAN", r"[\p{Han}\p{Hangul}]")
        names = pc.replace_substring_regex(names, written, r"\1,\2")
    names = standardise_name(pc.replace_substring_regex(names, r"^([^,]+),([^,]+)$", r"\2 \1"))
    parts = pc.extract_regex(
        names, rf"^(?:(?P<given>\S+) (?:(?P<middle>.*?) )??)?(?P<last>(?:{_PARTICLES} )*\S*)$"
    )
    first, middle, last = (parts.field(at).cast(pa.large_string()) for at in range(3))
    lone = pc.and_(pc.equal(first, ""), pc.is_in(last, pa.array(list(full_forms()), pa.large_string())))
    return pc.if_else(lone, last, first), middle, pc.if_else(lone, "", last)


def with_commas(names: pa.Array, order: str | None) -> pa.Array:
    """Surname-first names as "Cole, Ann", which `split_name` reads."""
    if order != "surname-first":
        return names
    names = without_qualifications(names, words=2)
    start = rf"(?i)^\s*((?:(?:{'|'.join(sorted(TITLES))})\.?\s+)*(?:{_PARTICLES}\s+)*[^\s,]+)"
    return pc.replace_substring_regex(names, start + r"\s+([^\s,][^,]*)$", r"\1, \2")


def outer_words(names: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The first and the last word of each name that has two or more, leaving out initials."""
    parts = pc.extract_regex(
        standardise_name(without_qualifications(names, words=2)),
        r"^(?:(?:\S )*(?P<first>\S\S+) (?:.* )?(?P<last>\S\S+)(?: \S)*$)?",
    )
    return parts.field(0).cast(pa.large_string()), parts.field(1).cast(pa.large_string())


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
