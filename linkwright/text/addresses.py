"""Standard forms of streets, places and regions."""

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.text.folding import fold, map_values, respell, spelling_table

STREET_TYPES = spelling_table(
    "st street str strasse straat saint, rd road, ave avenue av avenida, dr drive drv, ln lane, ct court crt,"
    "pl place, blvd boulevard bd blv, cres crescent cr, cl close, ter terrace tce, hwy highway, pkwy parkway,"
    "cir circle, cct circuit, sq square, way wy, trl trail, gdns gardens, gr grove, pde parade, plz plaza,"
    "rue, calle, via, weg, laan, rua, ul ulitsa ulica"
)
STREET_WORDS = set(STREET_TYPES)
_PLACE_WORDS = spelling_table(
    "n north, s south, e east, w west, ne northeast, nw northwest, se southeast, sw southwest, mt mount,"
    "ft fort, st saint"
)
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


def standardise_address(values: pa.Array) -> pa.Array:
    # German and Dutch join the street word to the name.
    return respell(pc.replace_substring_regex(values, r"(?i)str(aße|asse|aat|\.)", " st "), _ADDRESS_WORDS)


def standardise_place(values: pa.Array) -> pa.Array:
    return respell(values, _PLACE_WORDS)


def standardise_region(values: pa.Array) -> pa.Array:
    """Return each region's code. WA is Washington unless the column names more of Australia than America."""
    names = map_values(values, lambda value: fold(value.replace(".", "")))
    seen = set(pc.unique(names).to_pylist()) - {"wa"}
    australian, american = (len(seen & {*table, *table.values()}) for table in (_AUSTRALIA, _AMERICA))
    codes = REGION_CODES | {"western australia": "au wa", "wa": "au wa" if australian > american else "wa"}
    return map_values(names, lambda name: codes.get(name, name))
