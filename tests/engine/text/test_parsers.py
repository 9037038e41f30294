"""One parser splits names and one addresses, for Prepare and for matching. The labels are model-made."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.text.address_parser import standardise_address, standardise_by_parsing, written_address_parts
from linkwright.text.hmm import LabelledWord, Standardiser
from linkwright.text.name_parser import standard_name_parts
from linkwright.transform.formats import respelt
from tests.engine.text.parts import texts

ADDRESSES = {
    "12 Rue de Rivoli, 75001 Paris, France": "12|Rue de Rivoli||Paris|France|75001",
    "22 Avenue Foch 75116 Paris": "22|Avenue Foch||Paris||75116",
    "2 Rue du 8 Mai 1945, 69100 Villeurbanne": "2|Rue du 8 Mai 1945||Villeurbanne||69100",
    "12 Station Road, Reading, Berkshire, RG1 1AA, UK": "12|Station Road||Reading|Berkshire, UK|RG1 1AA",
    "4 Privet Drive, Little Whinging, Surrey": "4|Privet Drive||Little Whinging|Surrey|",
    "12 High St, Headingley, Leeds, LS6 1AA": "12|High St, Headingley||Leeds||LS6 1AA",
    "5 Main Street St Albans AL1 3AA": "5|Main Street||St Albans||AL1 3AA",
    "1 Infinite Loop Cupertino CA 95014": "1|Infinite Loop||Cupertino|CA|95014",
    "525 Broadway New York NY 10012": "525|Broadway||New York|NY|10012",
    "1200 S State St Salt Lake City UT 84111": "1200|S State St||Salt Lake City|UT|84111",
    "100 W 31st St Fl 3, Los Angeles, California 90001": "100|W 31st St|Fl 3|Los Angeles|California|90001",
    "9425 US Highway 6, Bremen, IN 46506": "9425|US Highway 6||Bremen|IN|46506",
    "P.O. Box 156\nAkron, OH 44153": "|P.O. Box 156||Akron|OH|44153",
    "1051 Glen Drive; Oakville; ON L6H 6Z4; Canada": "1051|Glen Drive||Oakville|ON, Canada|L6H 6Z4",
    "Unit 5, 10 Smith Street Fitzroy VIC 3065": "10|Smith Street|Unit 5|Fitzroy|VIC|3065",
    "12 MG Road, Pune, Maharashtra 411001, India": "12|MG Road||Pune|Maharashtra, India|411001",
    "Via Roma 10, 53045 Pienza, Toscana, Italia": "10|Via Roma||Pienza|Toscana, Italia|53045",
    "Calle Mayor, 5, 28013 Madrid, España": "5|Calle Mayor||Madrid|España|28013",
    "Kerkstraat 10, 9641 AR Veendam": "10|Kerkstraat||Veendam||9641 AR",
    "Unter den Linden 77, 10117 Berlin, Germany": "77|Unter den Linden||Berlin|Germany|10117",
    "10115 Berlin, Hauptstraße 5": "5|Hauptstraße||Berlin||10115",
    "ul. Długa 20, 27-400 Nowa Ruda": "20|ul. Długa||Nowa Ruda||27-400",
    "Saluvägen 10, 187 66 Täby": "10|Saluvägen||Täby||187 66",
    "1500 N Lake Shore": "1500|N Lake Shore||||",
    "604 1/2 Oak St": "604 1/2|Oak St||||",
    "Top Flat, 12 - 14 Mill Lane": "12 - 14|Mill Lane|Top Flat|||",
    "c/o Ivor Pellow, 12 Mill Lane": "12|c/o Ivor Pellow, Mill Lane||||",
    "Cupertino, CA 95014": "|||Cupertino|CA|95014",
    "N/A": "|N/A||||",
    "": "|||||",
}
NAMES = {
    "John & Jane Pellow": "john||pellow",
    "Mr and Mrs Ivor Pellow": "ivor||pellow",
    "Mr Ivor Pellow and Ms Greta Tregear": "ivor||pellow",
    "Pellow, Ivor & Greta": "ivor||pellow",
    "Ivor Pellow and family": "ivor||pellow",
    "Mr Smith": "||smith",
    "Smt. Kavita Rao": "kavita||rao",
    "Sheikh Ahmed bin Rashid": "ahmed||bin rashid",
    "Dott.ssa Giulia Neri": "giulia||neri",
    "Mary Lord": "mary||lord",
    "Huỳnh Thị Yến": "yen|thi|huynh",
    "LE VAN KHOA": "khoa|van|le",
    "Yen Thi Huynh": "yen|thi|huynh",
    "Nguyen, John Paul": "john|paul|nguyen",
    "Орлов Иван Петрович": "ivan|petrovich|orlov",
    "Иван Петрович Рабинович": "ivan|petrovich|rabinovich",
    "John Paul Malkovich": "john|paul|malkovich",
    "KOVAL/OLENA MRS": "olena||koval",
    "Baby Girl Pellow": "baby||pellow",
    "Pellow, Twin 2": "baby b||pellow",
    "J.R. Pellow": "j|r|pellow",
    "": "||",
}


def by_value(values, parts):
    return dict(
        zip(values, map("|".join, zip(*(part.to_pylist() for part in parts), strict=True)), strict=True)
    )


def test_addresses_of_many_countries_are_split():
    assert by_value(ADDRESSES, written_address_parts(texts(*ADDRESSES))) == ADDRESSES


def test_names_of_many_countries_give_one_persons_parts():
    assert by_value(NAMES, standard_name_parts(texts(*NAMES))) == NAMES


def test_no_values_give_no_parts():
    assert {len(part) for part in [*written_address_parts(texts()), *standard_name_parts(texts())]} == {0}


NAME_WORDS = st.lists(st.sampled_from(["Quarry", "Mill", "North", "Park", "Kent"]), min_size=1, max_size=2)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(["", "7", "120", "4508"]), NAME_WORDS, st.sampled_from(["Street", "Rd", "AVENUE"]))
def test_the_fast_path_for_plain_addresses_gives_what_the_parser_does(house, name, street_type):
    written = texts(" ".join([house, *name, street_type]).strip())
    assert standardise_address(written) == standardise_by_parsing(written)


def test_a_corrected_example_teaches_the_standardiser():
    def tag_of(word):
        return "number" if word.isdigit() else "word"

    def house_of(examples):
        parsed = Standardiser.train(examples, tag_of, {}).parse(texts("Kalea 12 4"))
        return parsed.joined(parsed.labelled("house"))[0].as_py()

    usual = [[LabelledWord("Route", "street"), LabelledWord("6", "street"), LabelledWord("1", "house")]]
    corrected = [LabelledWord("Ulica", "street"), LabelledWord("3", "house"), LabelledWord("9", "unit")]
    assert (house_of(usual), house_of(usual + [corrected] * 3)) == ("4", "12")


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("+44 020 7946 0000", "+442079460000"),
        ("+39 (0)6 1234 5678", "+390612345678"),
        ("+999 12345", "+999 12345"),
    ],
)
def test_prepare_drops_a_trunk_code_only_where_the_country_has_one(written, wanted):
    assert respelt(texts(written), "phone").to_pylist() == [wanted]


def test_prepare_gives_a_couple_no_sex():
    assert respelt(texts("Mr & Mrs", "Smt."), "sex").to_pylist() == ["Mr & Mrs", "F"]
