import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from linkwright import pipeline
from linkwright.core.strings import Strings
from linkwright.levels.string_distance import edits
from linkwright.schema import COLUMN_TYPES
from linkwright.schema.notes import column_notes
from linkwright.schema.schema import choose_columns
from linkwright.spec import Column, Spec
from linkwright.tables.read import from_frame
from linkwright.text import dates
from linkwright.text.folding import fold, respell
from linkwright.text.name_parser import standard_name_parts, with_commas
from linkwright.text.tfidf import Vectors, cosines
from tests.engine.planted import crowd

quick = settings(derandomize=True, deadline=None, max_examples=150)


def texts(*values):
    return pa.array(values, pa.large_string())


def loaded(*frames):
    return pipeline.load(Spec(), *(from_frame(rows, "list.csv") for rows in frames))


@pytest.mark.parametrize(
    ("kind", "spellings"),
    [
        ("birth_date", ["1985-03-20", "20/03/1985", "3/20/1985", "20.3.85", "20-Mar-85", "19850320",
                        "March 20th, 1985", "20031985",
                        "31126", "1985-03-20T00:00:00", "20 März 1985", "1985年3月20日"]),
        ("phone", ["+44 20 7946 0018", "020 7946 0018", "(0)20-7946-0018 ext. 4", "2079460018.0"]),
        ("address", ["12 North Main Street, Apt. 4", "12 N. MAIN ST #4"]),
        ("address", ["Hauptstraße 5", "Haupt Str. 5", "HAUPTSTRASSE 5"]),
        ("organisation", ["The Harrow & Sons Company, L.L.C.", "HARROW AND SONS"]),
        ("surname", ["O'Brien", "O’BRIEN Jr.", " obrien "]),
        ("given_name", ["Dr. José", "JOSE", "Jos&#233;"]),
        ("postcode", ["02134", "2134", "02134-1200"]),
        ("email", ["Ann.Lee+news@Example.org", "Ann Lee <ann.lee@example.org>"]),
        ("sex", ["F", "female", "Mrs.", "weiblich"]),
        ("region", ["New York", "N.Y.", "ny"]),
        ("number", ["$1,234.50", "1.234,5 €", "1 234.5"]),
    ],
)  # fmt: skip
def test_spellings_of_one_value_get_one_standard_form(kind, spellings):
    [form] = set(COLUMN_TYPES[kind].standard_forms(texts(*spellings)).to_pylist())
    assert form


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["03/04/1990", "25/04/1990"], ("day-first", False)),
        (["03/04/1990", "04/25/1990"], ("month-first", False)),
        (["03/04/1990", "05/06/1990"], ("day-first", True)),
        (["1990-04-03"], ("day-first", False)),
    ],
)
def test_day_and_month_order_is_told_by_column(written, expected):
    assert dates.tell_order(written) == expected


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Dr. Ann B. Cole", ["ann", "b", "cole"]),
        ("COLE, Ann Beth", ["ann", "beth", "cole"]),
        ("Ann Cole, Jr.", ["ann", "", "cole"]),
        ("Pellow", ["", "", "pellow"]),
        ("Ann", ["ann", "", ""]),
        ("Laura M. van der Berg", ["laura", "m", "van der berg"]),
        ("Al Pellow", ["al", "", "pellow"]),
        ("王小明", ["小明", "", "王"]),
        ("後藤 零", ["零", "", "後藤"]),
        ("山田太郎", ["太郎", "", "山田"]),
    ],
)
def test_a_full_name_is_split(name, parts):
    assert [part[0].as_py() for part in standard_name_parts(texts(name))] == parts


@pytest.mark.parametrize(
    "name", ["van der Berg Laura M", "Dr. van der Berg Laura M.", "van der Berg, Laura M"]
)
def test_a_name_is_split_with_its_surname_first(name):
    parts = standard_name_parts(with_commas(texts(name), "surname-first"))
    assert [part[0].as_py() for part in parts] == ["laura", "m", "van der berg"]


@pytest.mark.parametrize("kind", ["phone", "identifier"])
def test_a_number_that_a_spreadsheet_rounded_is_missing(kind):
    rounded, whole, plain = COLUMN_TYPES[kind].standard_forms(
        texts("5.03E+09", "5.025550141E+09", "5025550141")
    )
    assert (rounded.as_py(), whole) == ("", plain)


def test_a_slip_in_a_shortened_company_word_is_shortened_too():
    written = texts("Davis Holdings Co.", "DAVIS HOLDIGNS Compny", "Davis Golding")
    assert COLUMN_TYPES["organisation"].standard_forms(written).to_pylist() == [
        "davis hldg",
        "davis hldg",
        "davis golding",
    ]


@quick
@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=12), min_size=1, max_size=5))
@pytest.mark.full
def test_any_text_can_be_standardised_as_any_kind(values):
    for kind in COLUMN_TYPES:
        assert len(kind.standard_forms(texts(*values))) == len(values)


@quick
@given(st.lists(st.text("aZ9 -'.éЖ王\t", max_size=10), min_size=1, max_size=5))
def test_compiled_folding_equals_plain_folding(values):
    assert respell(texts(*values), {}).to_pylist() == [fold(value) for value in values]


@quick
@given(st.text("abc", max_size=64), st.text("abc", max_size=64))
def test_edits_equal_rapidfuzz(x, y):
    arrays = [np.frombuffer(text.encode(), np.uint8) for text in (x, y)]
    assert edits(*arrays, np.zeros(256, np.uint64)) == OSA.distance(x, y)


@quick
@given(st.lists(st.text("abc ", min_size=1, max_size=14), min_size=2, max_size=6))
def test_cosines_equal_a_plain_dot_product(values):
    vectors = Vectors.of(Strings.of(texts("", *values)))
    x, y = (np.ravel(codes).astype(np.int32) + 1 for codes in np.indices([len(values)] * 2))
    held = [
        dict(zip(vectors.features[a:b], vectors.weights[a:b].astype(float), strict=True))
        for a, b in zip(vectors.starts, vectors.starts[1:], strict=False)
    ]
    size = [max(np.linalg.norm(list(each.values())), 1) for each in held]
    plain = [
        sum(w * held[j].get(f, 0) for f, w in held[i].items()) / size[i] / size[j]
        for i, j in zip(x, y, strict=True)
    ]
    assert cosines(vectors, x, y) == pytest.approx(plain, abs=1e-5)


@pytest.mark.parametrize(
    "headers",
    [
        ["FirstName", "LAST_NAME", "Gender", "D.O.B.", "Address line 1", "Town", "ZIP code", "Mobile"],
        ["Vorname", "Name", "Geschlecht", "Geburtsdatum", "Straße", "Ort", "PLZ", "Telefon"],
        ["Prénom", "Nom", "Sexe", "Date de naissance", "Adresse", "Ville", "Code postal", "Téléphone"],
    ],
)
def test_kinds_are_told_from_headers_in_several_languages(headers):
    columns = choose_columns(loaded(crowd()[0].set_axis(headers, axis=1)), Spec())
    expected = ["given_name", "surname", "sex", "birth_date", "address", "place", "postcode", "phone"]
    assert [column.kind for column in columns] == expected


def test_columns_are_paired_by_their_values_and_row_numbers_are_left_out():
    a, b = (crowd(200, seed=seed)[0][["first", "dob", "street", "phone"]] for seed in (1, 2))
    b = b.iloc[:, ::-1].set_axis(list("wxyz"), axis=1)
    columns = choose_columns(loaded(*(rows.assign(n=range(1, 201)) for rows in (a, b))), Spec())
    assert {c.a[0]: c.b[0] for c in columns} == {"first": "z", "dob": "y", "street": "x", "phone": "w"}


def test_notes_name_stand_ins_and_an_assumed_date_order():
    inputs = loaded(pd.DataFrame({"dob": ["01/02/1980", "01/01/1900"], "phone": ["999-999-9999", "unknown"]}))
    born, phone = (
        column_notes(inputs, Column(a=a, kind=k)) for a, k in (("dob", "birth_date"), ("phone", "phone"))
    )
    assert "'01/01/1900'" in born[0]
    assert "read as 3 April" in born[1]
    assert phone == ["Stand-ins count as blank: '999-999-9999', 'unknown'."]
