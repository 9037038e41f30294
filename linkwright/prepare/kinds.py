"""The kinds of column that are recognised, and how each is standardised."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from linkwright.prepare import dates, names, standardise

# What a column says about its row. Relatives, twins and neighbours share some roles and not others.
Role = Literal["given", "surname", "birth", "sex", "personal", "contact", "place", "name", "other"]


@dataclass(frozen=True)
class ColumnKind:
    name: str
    title: str
    role: Role
    standardise: Callable[[pa.Array], pa.Array]
    header: str = ""  # A regular expression over a header's folded words, in several languages.


# The first kind whose expression is found in a header names it, so narrower kinds come first.
KINDS = {
    kind.name: kind
    for kind in (
        ColumnKind(
            "email", "E-mail address", "personal", standardise.email, r"e ?mail|\bmail$|courriel|correo"
        ),
        ColumnKind(
            "website", "Website", "contact", standardise.website, r"web ?site|\burl\b|homepage|domain"
        ),
        ColumnKind(
            "phone", "Phone number", "contact", standardise.phone,
            r"phone|\btel\b|telef|mobil|\bcell\b|\bfax\b|handy|movil|celular|portable|电话",
        ),
        ColumnKind(
            "postcode", "Postcode", "place", standardise.postcode,
            r"post ?code|postal|\bzip|\bplz\b|postleit|\bcap$|\bcep$|\bcp$|pin ?code|indeks|邮编",
        ),
        ColumnKind(
            "place", "Town or place", "place", standardise.place,
            r"(?<![aio])city|town|suburb|(?<!re)place|locality|village|municip|\bort\b|(wohn|geburts)ort|stadt|"
            r"ville|ciudad|citta|cidade|plaats|gorod|comun|lieu|county|district|borough|城市",
        ),
        ColumnKind(
            "region", "State or country", "place", standardise.region,
            r"\bstate\b|provin|region|country|\bland$|bundesland|\bpays$|\bpais$|estado",
        ),
        ColumnKind(
            "birth_part", "Age, or part of a birth date", "birth", standardise.number,
            r"\bage\b|\balter$|\bedad$|(birth|dob) ?(year|month|day of|yr|yy|mm|dd)|"
            r"(year|month|day) (of )?birth|birth day$|^(yob|by|bm|bd)$|geburtsjahr",
        ),
        ColumnKind(
            "birth_date", "Date of birth", "birth", dates.standardise,
            r"\bd ?o ?b\b|birth|\bborn\b|\bbday|geb(urt|oort)|\bgeb\b|naissance|nacimiento|"
            r"nasci|rozhd|urodz|出生",
        ),
        ColumnKind(
            "date", "Other date", "other", dates.standardise,
            r"date\b|\bdate|datum|fecha|updated|created|modified|joined|timestamp",
        ),
        ColumnKind(
            "sex", "Sex or title", "sex", names.standardise_sex,
            r"\bsex[eo]?\b|gender|geschlecht|geslacht|sesso|genero|^pol$|salutation|anrede|honorific|性别",
        ),
        ColumnKind(
            "house_number", "House number", "place", standardise.code,
            r"(house|street|building|flat|unit|apt) ?(no|nr|num|number)\b|h(aus|uis)n|^(apt|unit|apartment)$",
        ),
        ColumnKind(
            "address", "Street address", "place", standardise.address,
            r"add?res|\baddr|street|stras+e|straat|\brue\b|calle|direcc|domicil|indirizzo|endereco|anschrift|地址",
        ),
        ColumnKind(
            "identifier", "Identifying number", "personal", standardise.code,
            r"\b(?!(?:no|num|number) of\b)(id|no|nr|num|number|ssn|nhs|mrn|nino|bsn|dni|cpf|isbn|doi|"
            r"ean|upc|gtin|sku|mpn|vat|ein|npi|ref)\b|identif|passport|nummer|numero|model ?no|soc sec",
        ),
        ColumnKind(
            "organisation", "Organisation", "name", standardise.organisation,
            r"compan|organi[sz]|\borg\b|business|\bfirma?\b|employer|supplier|vendor|societe|empresa|entreprise|"
            r"bedrijf|unternehmen|restaurant|(site|school|account|legal|trading) name|affiliation|公司",
        ),
        ColumnKind(
            "middle_name", "Middle name", "given", names.standardise_name,
            r"middle|\bmname|^mi$|second name|\bmidl|initials?$",
        ),
        ColumnKind(
            "full_name", "Person's full name", "given", names.standardise_name,
            r"full ?name|(person|patient|member|donor|contact|customer|client|student|employee) ?name$|"
            r"\b(first|given).*(last|sur)|nom complet|nombre completo|^fio$|姓名",
        ),
        ColumnKind(
            "given_name", "Given name", "given", names.standardise_name,
            r"(first|given|fore|christian|\bf) ?na?me?|^(first|given)$|vorname|voornaam|prenom|^imya$|^imie$|"
            r"f[oe]rnam?v?n|^名$",
        ),
        ColumnKind(
            "surname", "Surname", "surname", names.standardise_surname,
            r"(last|sur|family|maiden|\bl) ?na?me?|^(last|family)$|nachname|familienname|achternaam|apellido|"
            r"cognome|sobrenome|famille|familiya|nazwisko|efternam?v?n|^姓$",
        ),
        ColumnKind("generation", "Jr, Sr, III", "birth", names.generation, r"suffix|generation"),
        ColumnKind(
            "title", "Title or product name", "name", standardise.title, r"title|titel|titre|titulo|product"
        ),
        ColumnKind(
            "text", "Other text", "other", standardise.words, r"descr|author|notes?$|comment|abstract"
        ),
        ColumnKind(
            "number", "Number", "other", standardise.number,
            r"price|amount|cost|total|\byear$|^(lat|lng|lon|long)$|latitude|longitude|quantity|weight|height|"
            r"^(no|num|number) of |\bcount$",
        ),
        ColumnKind("category", "Category or short text", "other", standardise.words),
    )
}  # fmt: skip

PERSON_NAMES = frozenset({"given_name", "surname", "full_name"})
DATES = frozenset({"birth_date", "date"})
