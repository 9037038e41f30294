"""The words in addresses, and the standard forms of streets, places and regions."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.text.codes import standardise_code
from linkwright.text.folding import fold, map_values, respell, spelling_table
from linkwright.text.patterns import replace_pattern

# These follow a street's name. The first are seldom anything else, and the others also end names of towns.
PLAIN_STREET_TYPES = spelling_table(
    "st street, rd road, ave avenue, dr drive drv, ln lane, blvd boulevard blv, hwy highway, pkwy parkway"
)
ENGLISH_STREET_TYPES = PLAIN_STREET_TYPES | spelling_table(
    "ct court crt, pl place, cres crescent cr, cl close, ter terrace tce, cir circle, cct circuit, sq square,"
    "way wy, trl trail, gdns gardens, gr grove, pde parade, plz plaza, loop, mews, fwy freeway,"
    "expy expressway, tpke turnpike, esp esplanade"
)
# These come before a street's name.
LEADING_STREET_TYPES = spelling_table(
    "rue, ave av avenida avda avinguda, blvd bd boul bulevar, rte route, chem chemin, imp impasse, allee,"
    "quai, cours, calle, carrer, paseo, camino, ctra carretera, via, viale, corso, piazza, strada, rua,"
    "praca, travessa, ul ulitsa ulica, aleja, plac, prospekt, jl jalan"
)
# These end a street's name, which is often one word with them.
STREET_ENDINGS = (
    *("strasse", "str", "straat", "weg", "laan", "gasse", "platz", "plein", "gracht", "allee", "damm"),
    *("gatan", "vagen", "vej", "gade", "veien", "gata", "katu", "utca"),
)
STREET_TYPES = {
    **ENGLISH_STREET_TYPES,
    **LEADING_STREET_TYPES,
    **spelling_table("st str strasse straat saint, weg, laan"),
}
STREET_WORDS = set(STREET_TYPES)
COMPASS_POINTS = spelling_table(
    "n north, s south, e east, w west, ne northeast, nw northwest, se southeast, sw southwest"
)
UNIT_WORDS = {"apt", "apartment", "flat", "unit", "suite", "ste", "room", "rm", "appt", "apto", "whg"}
FLOOR_WORDS = spelling_table("fl floor flr level etage piso, bldg building")
NUMBER_WORDS = {"no", "nr", "num", "number"}
BOX_WORDS = {"box", "pobox", "pob", "bag", "postfach", "postbus", "postboks", "bp", "apartado"}
ORDINALS = spelling_table(
    "1st first, 2nd second, 3rd third, 4th fourth, 5th fifth, 6th sixth, 7th seventh, 8th eighth, 9th ninth,"
    "10th tenth, 11th eleventh, 12th twelfth"
)
# A British or Canadian postcode, in lower case.
LETTERED_POSTCODE = r"[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d"
# An address that starts with these letters is written without spaces, from the province down to the house.
UNSPACED = r"^\PL*[\p{Han}\p{Hangul}]"

_HAN_NUMBER = re.compile("[〇一二三四五六七八九十]+")
_HAN_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")
_PLACE_WORDS = COMPASS_POINTS | spelling_table("mt mount, ft fort, st saint sankt")
_UNIT_SPELLINGS = ORDINALS | FLOOR_WORDS | dict.fromkeys(UNIT_WORDS | NUMBER_WORDS, "")
_STREET_SPELLINGS = STREET_TYPES | _PLACE_WORDS | _UNIT_SPELLINGS


def _codes_by_name(regions: str) -> dict[str, str]:
    """Read "us united states/usa,fr france" as the code of each name."""
    listed = (region.split(" ", 1) for region in regions.split(","))
    return {name: code for code, names in listed for name in names.split("/")}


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
    "wa western australia,nt northern territory,act australian capital territory"
)
_CANADA = _codes_by_name(
    "on ontario,qc quebec,bc british columbia,ab alberta,mb manitoba,sk saskatchewan,ns nova scotia,"
    "nb new brunswick"
)
STATE_CODES = _AMERICA | _AUSTRALIA | _CANADA
COUNTRY_CODES = _codes_by_name(
    "us usa/united states/united states of america,uk gb/united kingdom/great britain,ca canada,au australia,"
    "nz new zealand,ie ireland,za south africa,in india,fr france,de germany/deutschland,"
    "ch switzerland/schweiz/suisse/svizzera,nl netherlands/the netherlands/nederland,lu luxembourg,"
    "at austria/osterreich,no norway/norge,"
    "be belgium/belgie/belgique,es spain/espana,pt portugal,it italy/italia,se sweden/sverige,"
    "dk denmark/danmark,fi finland/suomi,pl poland/polska,cz czechia/czech republic/cesko,gr greece,"
    "hu hungary/magyarorszag,ro romania,hr croatia/hrvatska,ru russia/rossiya,ua ukraine/ukrayina,"
    "tr turkey/turkiye,br brazil/brasil,mx mexico,ar argentina,cl chile,co colombia,jp japan,cn china,"
    "sg singapore,my malaysia,id indonesia,ph philippines,pk pakistan,ng nigeria,ke kenya,il israel"
)
# Most countries' codes are also those of states, so only these two can stand among states.
REGION_CODES = STATE_CODES | {name: code for name, code in COUNTRY_CODES.items() if code in ("us", "uk")}


def standardise_street(values: pa.Array) -> pa.Array:
    # German and Dutch join the street word to the name.
    parted = replace_pattern(values, r"(?i)str(aße|asse|aat|\.|\b)", " st ")
    return respell(parted, _STREET_SPELLINGS)


def standardise_unspaced(address: str) -> str:
    """Return a Chinese or Japanese address with its numbers in digits, so that 三丁目十二番 is as 3-12."""
    in_digits = _HAN_NUMBER.sub(_as_digits, unicodedata.normalize("NFKC", address))
    return fold(re.sub(r"(\d+)(?:丁目|番地|[番号號ノの])?", r" \1 ", in_digits))


def _as_digits(number: re.Match[str]) -> str:
    tens, ten, units = number[0].translate(_HAN_DIGITS).partition("十")
    return (tens or "1") + (units or "0") if ten else tens


def standardise_unit(values: pa.Array) -> pa.Array:
    """Return the code of each flat or house, which is the same for "Apt. 3B", "#3b" and "3 B"."""
    return standardise_code(respell(replace_pattern(values, r"\.0$", ""), _UNIT_SPELLINGS))


def standardise_postcode(values: pa.Array) -> pa.Array:
    """Return each postcode without a country's letter before it, as in D-10115, or the +4 of a ZIP code."""
    return standardise_code(replace_pattern(values, r"^(\d{5})-\d{4}$|^[A-Z]{1,2}-(\d{4,5})$", r"\1\2"))


def standardise_place(values: pa.Array) -> pa.Array:
    return respell(values, _PLACE_WORDS)


def standardise_region(values: pa.Array) -> pa.Array:
    """Return each region's code, in the sense that suits the column.

    WA is Washington unless the column names more of Australia than of America. Canada is CA only if it
    names more countries than states.
    """
    names = map_values(values, lambda value: fold(value.replace(".", "")))
    seen = set(pc.unique(names).to_pylist()) - {"wa"}
    australian, american = (len(seen & {*table, *table.values()}) for table in (_AUSTRALIA, _AMERICA))
    codes = REGION_CODES | {"western australia": "au wa", "wa": "au wa" if australian > american else "wa"}
    if len(seen & COUNTRY_CODES.keys()) > len(seen & STATE_CODES.keys()):
        codes = COUNTRY_CODES
    return map_values(names, lambda name: codes.get(name, name))
