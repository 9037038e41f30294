"""The words in people's names: titles, generations, qualifications and nicknames."""

import re
from collections import defaultdict
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
from nicknames import NickNamer

from linkwright.tables.cells import raw, text
from linkwright.text.folding import byte_table, change_where, fill_blanks, respell, spelling_table, translated
from linkwright.text.patterns import has_pattern, is_among, replace_pattern
from linkwright.text.world_names import of_one_sex

_MEN = "mr mister herr herrn monsieur senor dhr sir signor sig senhor shri shriman bapak encik"
_WOMEN = (
    "mrs ms miss frau madame madam mme mlle mademoiselle sra srta senora senorita mevr mevrouw "
    "signora sigra senhora smt shrimati srimati sushri puan"
)
_SEX_OF_TITLE = dict.fromkeys(_MEN.split(), "m") | dict.fromkeys(_WOMEN.split(), "f")
_OF_EITHER_SEX = "dr dra drs dott dottssa prof professor doctor rev revd mx esq phd dipl capt sgt"
TITLES = {*_SEX_OF_TITLE, *_OF_EITHER_SEX.split()}
# These are names too, so they count as titles only before a name.
TITLES_OR_NAMES = {
    *("doctor", "herr", "frau", "senor", "monsieur", "mister", "sir", "signor", "sig", "shri", "sri", "ing"),
    *("lord", "lady", "dame", "hon", "rabbi", "pastor", "sheikh", "haji", "alhaji", "dona", "pani", "ibu"),
}
GENERATIONS = spelling_table("jr jnr junior, sr snr senior, ii 2nd, iii 3rd, iv 4th")
QUALIFICATIONS = {
    *("md", "dds", "dmd", "dvm", "phd", "dphil", "psyd", "pharmd", "llb", "llm", "rn", "lpn", "aprn", "cpa"),
    *("cfa", "mba", "msc", "bsc", "mph", "mbbs", "mbchb", "frcs", "frcp", "mrcp", "mrcgp", "facs", "facp"),
    *("lcsw", "obe", "mbe", "cbe", "qc", "esq"),
}
# These are names or initials too, so they count as qualifications only after a comma.
QUALIFICATIONS_OR_NAMES = {"do", "ma", "ba", "pa", "ms", "bs", "pe", "od", "dc", "jd", "np", "jp", "kc", "mp"}
PARTICLES = {
    *("van", "von", "de", "del", "den", "der", "della", "di", "da", "das", "dos", "du", "la", "le", "los"),
    *("ten", "ter", "bin", "binti", "bint", "ibn", "abu", "al", "el", "st", "mac", "mc"),
}
CONJUNCTIONS = {"&", "&amp;", "+", "/", "and", "und", "et"}  # Between the names or titles of a couple.
BETWEEN_PARTNERS = rf"\s+(?:{'|'.join(map(re.escape, sorted(CONJUNCTIONS)))})\s+"
# What a hospital calls a child who has no name yet.
NEWBORN_WORDS = {
    *("baby", "babyboy", "babygirl", "boy", "girl", "infant", "newborn", "neonate", "twin", "triplet"),
    *("male", "female", "bebe", "bb", "bg"),
}
_SEXES = spelling_table(
    "m male man men boy masculin masculino maschio mannlich homme hombre muzhskoy,"
    "f female woman women girl feminin femenino feminino femmina weiblich w femme mujer vrouw v zhenskiy zh"
)
SEX_WORDS = set(_SEXES)
_SEX_OF_NEWBORN = {"boy": "m", "babyboy": "m", "girl": "f", "babygirl": "f"}
# The nicknames that stand for one name only. The `nicknames` package also has Bill for Robert, which does
# for comparing names but not for rewriting them.
SURE_NICKNAMES = spelling_table(
    "william bill billy will, robert bob bobby rob, james jim jimmy, john johnny, richard dick rich richie,"
    "michael mike mikey, thomas tom tommy, joseph joe joey, charles chuck, david dave, daniel dan danny,"
    "matthew matt, anthony tony, kenneth ken kenny, ronald ron, donald don, timothy tim timmy, gregory greg,"
    "benjamin ben, nicholas nick, peter pete, douglas doug, joshua josh, walter walt, raymond ray,"
    "elizabeth liz lizzie betty betsy, margaret maggie peggy, susan sue susie, jennifer jen jenny,"
    "deborah deb debbie, barbara barb, patricia patty trish, rebecca becky, pamela pam, cynthia cindy,"
    "victoria vicky vicki, dorothy dot dottie, judith judy, abigail abby, amanda mandy, kimberly kimmy"
)
# The `nicknames` package comes from American genealogy, and lacks these. Each starts with its full name.
_BRITISH_NICKNAMES = (
    "abigail abi, alexandra lexi, alfred alfie, amelia milly, arthur artie, barry baz,"
    "catherine kate katie cath, charlotte charlie, darren daz, eleanor elle, evelyn evie, finlay fin finn,"
    "finley fin finn, florence florrie, francesca frankie, gareth gaz, gary gaz, georgia georgie,"
    "georgina georgie, imogen immy, isabel izzy, isabella izzy, isabelle izzy, isobel izzy issy,"
    "katherine katie kath, madeleine maddie maddy, matilda tillie, mohammad mo, mohammed mo, muhammad mo,"
    "natasha tash, oliver olly, olivia liv livvy, philippa pippa, rebecca bex, rosemary rosie,"
    "william wills"
)
# How clerks and parish registers shorten a name, or write it in Latin. Each starts with its English form.
_REGISTER_FORMS = (
    "abraham abm abrm, agnes agneta, alexander alexr, alice alicia, andrew andw andreas, ann anna anne,"
    "anthony anty antonius, archibald archd, arthur arthurus, benjamin benj benjn, bridget brigida,"
    "catherine cath cathe catharina catherina katherina, charles chas carolus, christopher xpr xtopher"
    " christopherus, daniel danl, david davidus, dorothy dorothea, edmund edmd edmundus,"
    "edward edw edwd edwardus eduardus, elizabeth eliz elizth elizabetha elisabetha, ellen helena elena,"
    "francis fras franciscus, frederick fredk fredericus, geoffrey galfridus, george geo georgius,"
    "giles egidius, henry hen hy henricus, hugh hugo, james jas jacobus, jane joanna johanna,"
    "joan joanna johanna, john jno johannes joannes, jonathan jonth jonathn, joseph jos josh josephus,"
    "lawrence laurentius, lewis ludovicus, margaret marg margt margareta margaretta, mark marcus,"
    "martin martinus, mary maria, matthew mattw mattheus matthaeus, michael michl, nathaniel nathl,"
    "nicholas nich nichs nicholaus nicolaus, patrick patk patricius, paul paulus, peter petrus,"
    "philip philippus, ralph radulphus radulfus, richard ric richd ricardus richardus, robert robt robertus,"
    "roger rogerus, samuel saml, sarah sara, stephen stephanus, susannah susanna, thomas tho thos,"
    "timothy timy timotheus, walter gualterus walterus, william wm willm gul gulielmus guilielmus willelmus"
)
# What differs between the systems that write Cyrillic, Indian and Arabic names in Latin letters.
_SAME_SOUNDS = {"ph": "f", "x": "ks", "ck": "k", "qh": "h", "kh": "h", "gh": "h", "g": "h"}
_SAME_SOUNDS |= {f"{letter}h": letter for letter in "bdstz"}
_SAME_LETTERS = byte_table({"w": "v", "q": "k", "ejy": "i", "o": "u"})


def standardise_name(values: pa.Array) -> pa.Array:
    """Return folded names without titles and generations, unless that leaves nothing: Senior is a surname."""
    untitled = respell(values, dict.fromkeys(TITLES - TITLES_OR_NAMES, ""))
    return fill_blanks(respell(untitled, dict.fromkeys([*TITLES, *GENERATIONS], "")), untitled)


def standardise_given_name(values: pa.Array) -> pa.Array:
    """Return `standardise_name` of given names. A couple's, such as "John & Jane", are the first one's."""
    partner = r"(?i)\s*(&\s|&amp;|\+|\s(and|und|et)\s).*|&\pL+$"
    first_named = standardise_name(replace_pattern(values, partner, ""))
    # Nothing comes before the conjunction in "Mr & Mrs John".
    is_lost = pc.equal(first_named, text(""))
    if is_lost.true_count:
        after_titles = respell(values.filter(is_lost), dict.fromkeys([*TITLES, *CONJUNCTIONS], ""))
        first_named = pc.replace_with_mask(first_named, is_lost, after_titles)
    return without_husbands_names(with_twins_marked(first_named), values)


def second_partners(written: pa.Array) -> pa.Array:
    """Return "Jane Smith" of "John & Jane Smith", and "" of a name that is no couple's."""
    first_partner = rf"(?i)^[^,]*?{BETWEEN_PARTNERS}"
    return pc.if_else(
        has_pattern(written, first_partner), replace_pattern(written, first_partner, ""), text("")
    )


def without_husbands_names(given_names: pa.Array, written: pa.Array) -> pa.Array:
    """Return the given names without those of the form "Mrs John Smith", which are not the wife's own."""
    is_wife = has_pattern(written, r"(?i)^([^,]*,)?\s*mrs\.? +\pL+\b[^&+]*$")
    if not is_wife.true_count:
        return given_names
    is_mans = is_among(given_names, of_one_sex()[0])
    return pc.if_else(pc.and_(is_wife, is_mans), text(""), given_names)


def with_twins_marked(given_names: pa.Array) -> pa.Array:
    """Return standardised given names in which a newborn is "baby", or "baby a" if it is a marked twin."""
    newborn = rf"^(?:(?:{'|'.join(sorted(NEWBORN_WORDS))}) ?)+"

    def marked(names: pa.Array) -> pa.Array:
        names = replace_pattern(names, r"^(baby(?:boy|girl)?|twin)([a-d1-4])$", r"\1 \2")
        for number, letter in zip("1234", "abcd", strict=True):
            twin = newborn + rf"\b(?:{number}|{letter})(?: .*)?$"
            names = replace_pattern(names, twin, f"baby {letter}")
        return replace_pattern(names, newborn + "(?: of .*)?$", "baby")

    return change_where(given_names, has_pattern(given_names, newborn), marked)


def standardise_surname(values: pa.Array) -> pa.Array:
    """Return `standardise_name` of surnames, without the letters that follow them, such as MD or Ph.D."""
    return standardise_name(replace_pattern(values, _qualifications(), r"\1"))


@cache
def _qualifications() -> str:
    anywhere, after_comma = (
        "|".join(r"\.?".join(letters.upper()) for letters in sorted(listed))
        for listed in (QUALIFICATIONS, QUALIFICATIONS_OR_NAMES)
    )
    return rf"([^\s,])(?:(?:[\s,]+(?i:{anywhere})|\s*,\s*(?:{after_comma}))\.?)+\s*$"


def standardise_sex(values: pa.Array) -> pa.Array:
    """Return m or f, from a sex or a title. Other codes stay as they are."""
    unstated = dict.fromkeys([*TITLES, *CONJUNCTIONS, "u", "x", "other"], "")
    return respell(values, {**unstated, **_SEX_OF_TITLE, **_SEXES})


def sex_of_first_named(values: pa.Array) -> pa.Array:
    """Return `standardise_sex`, with "Mr & Mrs" read as the first of the two, as a couple's names are."""
    return replace_pattern(standardise_sex(values), "^([mf]) [mf]$", r"\1")


def sex_by_title(names: pa.Array) -> pa.Array:
    """Return m or f for each name that has a title of one sex, or is that of a Baby Boy or a Baby Girl."""
    sexes = respell(names, _SEX_OF_TITLE | _SEX_OF_NEWBORN, only=True)
    return pc.utf8_slice_codeunits(sexes, 0, 1)


def generation(names: pa.Array) -> pa.Array:
    """Return Jr, Sr, III and the like, where a name has one."""
    return respell(names, GENERATIONS, only=True)


def spelling_key(folded: pa.Array) -> pa.Array:
    """Return a key that the romanisations of one name share, such as Heorhii and Georgiy."""
    letters = raw(folded)[0].tobytes()
    for written, plain in _SAME_SOUNDS.items():
        if written.encode() in letters:
            folded = pc.replace_substring(folded, written, plain)
            letters = raw(folded)[0].tobytes()
    return translated(folded, _SAME_LETTERS, squeezed=b"iuadflmnrst")


def main_form(names: pa.Array) -> pa.Array:
    """Replace each nickname by one of its full names, so that Bill and William fall into one block."""
    return respell(names, _main_forms())


@cache
def _main_forms() -> dict[str, str]:
    def most_nicknames_first(name: str) -> tuple[int, int, str]:
        return -len(nicknames().get(name, ())), -len(name), name

    return {name: min(forms, key=most_nicknames_first) for name, forms in full_forms().items()}


@cache
def nicknames() -> dict[str, list[str]]:
    """Return the nicknames of each name that has any, sorted and in lower case."""
    return {name: sorted(shorts) for name, shorts in NickNamer().nickname_lookup.items() if shorts}


@cache
def full_forms() -> dict[str, set[str]]:
    """Return, for each known given name, itself and the names that it is short for."""
    forms: dict[str, set[str]] = defaultdict(set)
    listed = map(str.split, f"{_BRITISH_NICKNAMES},{_REGISTER_FORMS}".split(","))
    for full, shorts in (*nicknames().items(), *((full, shorts) for full, *shorts in listed)):
        for name in (full, *shorts):
            forms[name] |= {name, full}
    return dict(forms)
