"""Standard forms of addresses, companies, codes, numbers and free text. They are for comparing only."""

import re

import phonenumbers
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.prepare.numbers import plain_number
from linkwright.prepare.words import (
    fill_blanks,
    fold,
    map_values,
    map_words,
    respell,
    romanise,
    slips_of,
    spelling_table,
)

STREET_TYPES = spelling_table(
    "st street str strasse straat saint, rd road, ave avenue av avenida, dr drive drv, ln lane, ct court crt,"
    "pl place, blvd boulevard bd blv, cres crescent cr, cl close, ter terrace tce, hwy highway, pkwy parkway,"
    "cir circle, cct circuit, sq square, way wy, trl trail, gdns gardens, gr grove, pde parade, plz plaza,"
    "rue, calle, via, weg, laan, rua, ul ulitsa ulica"
)
STREET_WORDS = set(STREET_TYPES)
_PLACE_WORDS = spelling_table("n north, s south, e east, w west, ne northeast, nw northwest, se southeast,"
                              "sw southwest, mt mount, ft fort, st saint")  # fmt: skip
_ADDRESS_WORDS = {
    **STREET_TYPES,
    **_PLACE_WORDS,
    **spelling_table(
        "1st first, 2nd second, 3rd third, 4th fourth, 5th fifth, 6th sixth, 7th seventh, 8th eighth,"
        "9th ninth, 10th tenth, 11th eleventh, 12th twelfth, fl floor, bldg building"
    ),
    **dict.fromkeys(["apt", "apartment", "flat", "unit", "suite", "ste", "no", "nr"], ""),
}


def _codes_by_name(regions: str) -> dict[str, str]:
    return {name: code for code, name in (region.split(" ", 1) for region in regions.split(","))}


_AMERICA = _codes_by_name(
    "al alabama,ak alaska,az arizona,ar arkansas,ca california,co colorado,ct connecticut,"
    "de delaware,fl florida,ga georgia,hi hawaii,id idaho,il illinois,in indiana,ia iowa,"
    "ks kansas,ky kentucky,la louisiana,me maine,md maryland,ma massachusetts,mi michigan,"
    "mn minnesota,ms mississippi,mo missouri,mt montana,ne nebraska,nv nevada,nh new hampshire,"
    "nj new jersey,nm new mexico,ny new york,nc north carolina,nd north dakota,oh ohio,ok oklahoma,"
    "or oregon,pa pennsylvania,ri rhode island,sc south carolina,sd south dakota,tn tennessee,"
    "tx texas,ut utah,vt vermont,va virginia,wa washington,wv west virginia,wi wisconsin,"
    "wy wyoming,dc district of columbia"
)
_AUSTRALIA = _codes_by_name(
    "nsw new south wales,vic victoria,qld queensland,tas tasmania,sa south australia,"
    "wa western australia,nt northern territory"
)
REGION_CODES = (
    _AMERICA
    | _AUSTRALIA
    | _codes_by_name(
        "on ontario,qc quebec,bc british columbia,ab alberta,us usa,us united states,"
        "us united states of america,uk gb,uk united kingdom,uk great britain"
    )
)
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
_COUNTRY_CODES = "|".join(map(str, phonenumbers.COUNTRY_CODE_TO_REGION_CODE))
_NUMBER = re.compile(r"-?\d[\d.,' ]*")


def words(values: pa.Array) -> pa.Array:
    return respell(values, {})


def address(values: pa.Array) -> pa.Array:
    # German and Dutch join the street word to the name.
    return respell(pc.replace_substring_regex(values, r"(?i)str(aße|asse|aat|\.)", " st "), _ADDRESS_WORDS)


def place(values: pa.Array) -> pa.Array:
    return respell(values, _PLACE_WORDS)


def region(values: pa.Array) -> pa.Array:
    """A region's code. WA is Washington unless the column names more of Australia than of America."""
    names = map_values(values, lambda value: fold(value.replace(".", "")))
    seen = set(pc.unique(names).to_pylist()) - {"wa"}
    australian, american = (len(seen & {*table, *table.values()}) for table in (_AUSTRALIA, _AMERICA))
    codes = REGION_CODES | {"western australia": "au wa", "wa": "au wa" if australian > american else "wa"}
    return map_values(names, lambda name: codes.get(name, name))


def organisation(values: pa.Array) -> pa.Array:
    dotless = pc.replace_substring_regex(values, r"\b(\pL)\.", r"\1")  # L.L.C. is one word.
    folded = words(_with_fives_and_tens(dotless))
    return fill_blanks(respell(folded, _COMPANY_WORDS | slips_of(_COMPANY_WORDS, folded)), words(values))


def title(values: pa.Array) -> pa.Array:
    """Words, with a model number such as KX-TG93/B kept in one piece."""

    def change(word: str) -> str:
        folded = fold(word)
        return folded.replace(" ", "") if any(map(str.isdigit, folded)) else _NUMERALS.get(folded, folded)

    return map_words(_with_fives_and_tens(values), change)


def _with_fives_and_tens(values: pa.Array) -> pa.Array:
    """V and X are numerals only after a word that expects one."""
    for letter, number in (("v", 5), ("x", 10)):
        counted = rf"(?i)\b(fund|part|vol|volume|phase|series|book|chapter|partners|trust)\.? {letter}\b"
        values = pc.replace_substring_regex(values, counted, rf"\1 {number}")
    return values


def _unrounded(values: pa.Array) -> pa.Array:
    """A long number that a spreadsheet saved as 5.03E+09 is lost. One with all its digits keeps them."""
    if not pc.any(pc.match_substring(values, "+")).as_py():
        return values
    return pc.replace_substring_regex(values, r"^\d(?:[.,]\d{1,5})?[eE]\+\d+$|[eE]\+\d+$", "")


def code(values: pa.Array) -> pa.Array:
    """Letters and digits, without the leading zeros that a spreadsheet drops or the ".0" that it adds."""
    return pc.utf8_ltrim(
        pc.replace_substring_regex(pc.utf8_lower(_unrounded(values)), r"\.0$|[^\pL\pN]+", ""), "0"
    )


def postcode(values: pa.Array) -> pa.Array:
    return code(pc.replace_substring_regex(values, r"^(\d{5})-\d{4}$", r"\1"))


def phone(values: pa.Array) -> pa.Array:
    """The national number with its area code, which is the same with or without a country or trunk code."""
    written = pc.replace_substring_regex(_unrounded(values), r"(?i)\.0$|(x|ext\.?) ?\d{1,5}$|[^\d+]", "")
    national = pc.utf8_ltrim(pc.replace_substring_regex(written, rf"^(\+|00)({_COUNTRY_CODES})|\+", ""), "0")
    too_long = pc.greater(pc.binary_length(national), 10)
    if not too_long.true_count:
        return national
    # What is left may be a national number of eleven digits, which must end up as it does when written alone.
    shortened = _without_unmarked_code(_without_unmarked_code(national.filter(too_long)))
    return pc.replace_with_mask(national, too_long, shortened)


def _without_unmarked_code(digits: pa.Array) -> pa.Array:
    """Spreadsheets drop the plus sign, so a number of over ten digits is taken to start with a country code.

    Russia's trunk code 8 goes too. Brazil's mobile numbers have eleven digits of their own, the third a 9.
    """
    brazilian = pc.and_not(
        pc.match_substring_regex(digits, r"^\d\d9\d{8}$"), pc.match_substring_regex(digits, r"^[78][49]9")
    )
    whole = pc.or_(brazilian, pc.less_equal(pc.binary_length(digits), 10))
    shortened = pc.replace_substring_regex(digits, rf"^(?:8(\d{{10}})$|(?:{_COUNTRY_CODES})0?)", r"\1")
    return pc.if_else(whole, digits, shortened)


def email(values: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(values), r"^.*<|>$|^mailto:|\s+|\+[^@]*", "")


def website(values: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(values), r"^\s*(https?://)?(www\.)?|[/\s]+$", "")


def number(values: pa.Array) -> pa.Array:
    """The first number in each cell, with or without currency signs and thousands separators."""

    def change(value: str) -> str:
        found = _NUMBER.search(romanise(value))
        plain = found and plain_number(re.sub(r"[' ]", "", found[0]).rstrip(".,"))
        return f"{float(plain):.12g}" if plain else ""

    return map_values(values, change)
