"""Standard forms of the names of things: organisations, products and titles."""

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.text.folding import fill_blanks, fold, fold_all, map_words, respell, slips_of, spelling_table

LEGAL_FORMS = set(
    spelling_table(
        "inc incorporated, corp corporation, co company, ltd limited, llc llp lp plc pllc pty pvt pte,"
        "gmbh mbh ag kg ug, sa sas sarl srl spa sl ltda, bv nv, oy oyj aps, ooo oao zao, kk"
    )
)
_NUMERALS = spelling_table("1 i, 2 ii, 3 iii, 4 iv, 6 vi, 7 vii, 8 viii, 9 ix, 11 xi, 12 xii")
_COMPANY_WORDS = {
    **spelling_table(
        "intl international internat, natl national, bros brothers, grp group,"
        "assn association assoc associates assocs,"
        "mfg manufacturing, svc service services svcs, tech technology technologies, univ university,"
        "dept department, mgmt management, inst institute, ctr center centre, hldg holding holdings hldgs,"
        "lab labs laboratory laboratories, ind industries inds, sys system systems, hosp hospital,"
        "fdn foundation, st saint"
    ),
    **_NUMERALS,
    **dict.fromkeys([*LEGAL_FORMS, "the", "and", "of"], ""),
}


def standardise_organisation(values: pa.Array) -> pa.Array:
    """Return each name's words, shortened and without legal forms unless those are all that it has."""
    dotless = pc.replace_substring_regex(values, r"\b(\pL)\.", r"\1")  # L.L.C. is one word.
    folded = fold_all(_with_fives_and_tens(dotless))
    return fill_blanks(respell(folded, _COMPANY_WORDS | slips_of(_COMPANY_WORDS, folded)), fold_all(values))


def standardise_title(values: pa.Array) -> pa.Array:
    """Return each title's words, with a model number such as KX-TG93/B kept in one piece."""

    def change(word: str) -> str:
        folded = fold(word)
        return folded.replace(" ", "") if any(map(str.isdigit, folded)) else _NUMERALS.get(folded, folded)

    return map_words(_with_fives_and_tens(values), change)


def _with_fives_and_tens(values: pa.Array) -> pa.Array:
    """Replace V and X by numbers, but only after a word that expects one."""
    for letter, number in (("v", 5), ("x", 10)):
        counted = rf"(?i)\b(fund|part|vol|volume|phase|series|book|chapter|partners|trust)\.? {letter}\b"
        values = pc.replace_substring_regex(values, counted, rf"\1 {number}")
    return values
