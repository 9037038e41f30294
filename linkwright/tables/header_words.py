"""Words that name columns and seldom make up a whole value, and words that are only ever values."""

import re

from linkwright.core.accents import fold_case_and_accents

# English, then German, French, Spanish and Portuguese, Italian, Dutch, Nordic, central European and others.
_NOUNS = """
    id ids uid uuid key ref reference code number num nr index row record rec entity cluster identifier name
    names firstname lastname fullname surname forename givenname fname lname nickname initial initials title
    suffix sex gender dob birth birthdate birthday born date age year address addr street city town suburb
    state county country region province postcode zip zipcode phone telephone tel mobile fax email mail
    company companies organisation organization organisations organizations org business firm employer
    institution supplier suppliers vendor vendors customer customers client clients donor donors patient
    member person people contact account product products item description category brand manufacturer
    amount author authors venue publisher note notes comment comments text value values label type status
    level score source ssn column col field var unnamed website url payee merchant affiliation vorname
    nachname familienname geburtsdatum geschlecht strasse adresse anschrift ort stadt plz telefon firma
    firmenname unternehmen kunde nummer datum nom prenom naissance sexe rue ville pays societe entreprise
    raison courriel nombre apellido apellidos fecha sexo direccion ciudad telefono empresa correo razon nome
    sobrenome apelido endereco morada cidade telefone cognome indirizzo citta azienda ragione naam voornaam
    achternaam geboortedatum adres straat woonplaats plaats bedrijf bedrijfsnaam namn fornamn efternamn navn
    fornavn efternavn etternavn foretag nimi etunimi sukunimi osoite yritys imie nazwisko nazwa miasto jmeno
    prijmeni nazev nev soyad soyadı isim sirket nume prenume nama alamat
    имя фамилия отчество фио адрес город телефон название наименование компания организация
    ονομα επωνυμο επωνυμια الاسم اسم العنوان שם
    姓名 名字 名称 公司 公司名称 地址 电话 氏名 名前 会社名 住所 이름 성명 주소 회사명
"""
_QUALIFIERS = """
    first last full given family middle maiden legal trading registered home work postal post e of de du da
    sociale social a b no line
"""
_LEGAL_FORM = re.compile(r"(?i)\w\W+(ltd|limited|plc|llp|llc|inc|corp|gmbh|sarl|srl|pty)\.?$")


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return re.findall(r"[^\W\d_]+", fold_case_and_accents(spaced))


_NOUN_SET = frozenset(_words(_NOUNS))
_ALL = _NOUN_SET | frozenset(_words(_QUALIFIERS))


def is_label(cell: str) -> bool:
    """True for "Company name", "address_2" and "Prénom"; false for "Acme Company" and "12 Street"."""
    if len(cell) > 60 or cell[:1].isdigit() or re.search(r"\d{3}|@", cell):
        return False
    words = set(_words(cell))
    return words <= _ALL and not words.isdisjoint(_NOUN_SET)


def are_names(column: list[str]) -> bool:
    """True if the first cell is a firm's name, or if it and a third of all the cells have a given name."""
    from faker.providers.person.en import Provider

    given_names = set(map(fold_case_and_accents, Provider.first_names))
    has_one = [not given_names.isdisjoint(_words(cell)[:2]) and not is_label(cell) for cell in column]
    return bool(_LEGAL_FORM.search(column[0])) or (
        has_one[0] and 3 * sum(has_one[1:]) >= max(len(column) - 1, 1)
    )
