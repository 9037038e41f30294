"""Standard forms of the names of things: organisations, products and titles."""

import re
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.text.folding import (
    change_where,
    fill_blanks,
    fold_all,
    map_values,
    misspellings_of,
    rejoin,
    replaced,
    respell,
    spelling_table,
)
from linkwright.text.patterns import has_pattern, replace_pattern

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
_ASIAN_LEGAL_FORMS = (
    r"株式[会會]社|有限[会會]社|合[同資名][会會]社|"
    r"股份有限公司|有限责任公司|有限責任公司|有限公司|"
    r"주식회사|유한회사|\([株有同주]\)"
)
# A payment's or an invoice's number after a name. A shop's or a fund's own number is shorter.
_REFERENCE = (
    r"(?i:\s+(?:(?:pmt|payment|inv|invoice|ref|reference|txn|order|no)\.?\s*)?[#*]?[a-z]{0,3}-?\d{5,}\b)"
)
_COUNTED = "fund|part|vol|volume|phase|series|book|chapter|partners|trust"
# For each spelling of a unit, its base unit and how many of those it is.
_UNITS = {
    spelling: (base, factor)
    for base, factor, spellings in (
        ("ml", 1, "ml"),
        ("ml", 10, "cl"),
        ("ml", 1000, "l ltr litre litres liter liters"),
        ("g", 0.001, "mg"),
        ("g", 1, "g gr gram grams"),
        ("g", 1000, "kg kilo"),
        ("oz", 1, "oz ounce ounces"),
        ("oz", 16, "lb lbs"),
        ("mm", 1, "mm"),
        ("mm", 10, "cm"),
        ("m", 1, "metre metres meter meters"),
        ("in", 1, "inch inches"),
        ("mb", 1, "mb"),
        ("gb", 1, "gb"),
        ("gb", 1000, "tb"),
    )
    for spelling in spellings.split()
}
_QUANTITY = re.compile(rf"(?i)(?<![\w.,-])(\d{{1,9}}(?:[.,]\d{{1,4}})?) ?-?({'|'.join(_UNITS)})\b", re.ASCII)

# How shops write a pack of six, a measure of 90 by 150 and a size. Each is replaced by its shortest form.
_SHOP_FORMS = (
    (r"(^|[^\w.,])(\d+) ?-?(?:pk|pack|ct|count|pcs)\b", r"\1x\2"),
    (r"\b(?:pack|pk|box|case|set) of (\d+)\b", r"x\1"),
    (r"\b(\d+) ?[x×] ?([\d.,]+ ?(?:ml|cl|l|g|kg|oz))\b", r"x\1 \2"),
    (r"\b(\d+) [x×] (\d)", r"\1x\2"),
    (r"\be?(x+)(?:tra)?[ -]?([ls])(?:arge|mall)\b", r"\1\2"),
)
_TITLE_WORDS = _NUMERALS | spelling_table(
    "s small sml, m medium med, l large lge lrg,"
    "black blk, white wht, grey gray gry, blue blu, green grn, brown brn, silver slv, navy nvy, yellow ylw"
)


def standardise_organisation(values: pa.Array) -> pa.Array:
    """Return each name's words, shortened and without legal forms unless those are all that it has."""
    bare = replace_pattern(_compatible(values), f"{_ASIAN_LEGAL_FORMS}|{_REFERENCE}", " ")
    dotless = replace_pattern(bare, r"\b(\pL)\.", r"\1")  # L.L.C. is one word.
    folded = fold_all(_with_fives_and_tens(dotless))
    return fill_blanks(
        respell(folded, _COMPANY_WORDS | misspellings_of(_COMPANY_WORDS, folded)), fold_all(values)
    )


def standardise_title(values: pa.Array) -> pa.Array:
    """Return each title's words, with a model number such as KX-TG93/B kept in one piece."""
    values = _with_plain_quantities(_with_shop_forms(_compatible(values)))
    lists = pc.utf8_split_whitespace(_with_fives_and_tens(values))
    written = lists.flatten().dictionary_encode()
    words = fold_all(written.dictionary)
    words = change_where(words, has_pattern(words, r"\d"), lambda some: pc.replace_substring(some, " ", ""))
    return rejoin(lists, replaced(words, _TITLE_WORDS).take(written.indices))


def _compatible(values: pa.Array) -> pa.Array:
    """Replace full-width letters and signs such as ㈱ by their plain forms."""
    return values if pc.all(pc.string_is_ascii(values)).as_py() else pc.utf8_normalize(values, "NFKC")


def _with_shop_forms(values: pa.Array) -> pa.Array:
    def shortened(chosen: pa.Array) -> pa.Array:
        for pattern, form in _SHOP_FORMS:
            chosen = replace_pattern(chosen, f"(?i){pattern}", form)
        return chosen

    any_form = "|".join(pattern for pattern, _ in _SHOP_FORMS)
    return change_where(values, has_pattern(values, f"(?i){any_form}"), shortened)


def _with_plain_quantities(values: pa.Array) -> pa.Array:
    """Write each quantity as one word in its base unit, so that 0.5 L and 500ml are the same."""

    def plain(quantity: re.Match[str]) -> str:
        base, factor = _UNITS[quantity[2].lower()]
        number = float(re.sub(r",(?=\d{3}$)", "", quantity[1]).replace(",", "."))
        return f"{number * factor:.10g}{base}".replace(".", "p")  # The point must outlast folding.

    found = has_pattern(values, rf"(?i)\d ?-?({'|'.join(_UNITS)})\b")
    return change_where(values, found, partial(map_values, change=partial(_QUANTITY.sub, plain)))


def _with_fives_and_tens(values: pa.Array) -> pa.Array:
    """Replace V and X by numbers, but only after a word that expects one."""

    def in_digits(chosen: pa.Array) -> pa.Array:
        for letter, number in (("v", 5), ("x", 10)):
            chosen = replace_pattern(chosen, rf"(?i)\b({_COUNTED})\.? {letter}\b", rf"\1 {number}")
        return chosen

    return change_where(values, has_pattern(values, r"(?i) [vx]\b"), in_digits)
