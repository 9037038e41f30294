"""Prepare judges a word by its place in the value, and a value by its whole column."""

import json

import pyarrow as pa
import pytest

from datasets.models import Dataset
from datasets.services import preview, store
from linkwright.tables.cells import TEXT
from linkwright.tables.table import Table
from linkwright.transform.fitting import keeps_column
from linkwright.transform.formats import respelt
from linkwright.transform.steps import Rename, Standardise
from tests.engine.text.parts import name_parts

RESPELT = {
    "titles": {
        "Mr & Mrs J Smith": "J Smith",
        "Mr. and Mrs. Smith": "Smith",
        "Mr/Mrs Smith": "Smith",
        "Mr J & Mrs M Smith": "J & M Smith",
        "Smith, Mr & Mrs J": "Smith, J",
        "John Smith & Mrs": "John Smith",
        "John & Mary Smith": "John & Mary Smith",
        "Herr Dr Karl Herr": "Karl Herr",
        "Doctor, Ann": "Doctor, Ann",
        "Ann Cole, PhD": "Ann Cole",
        "Mr & Mrs": "Mr & Mrs",
    },
    "nicknames": {
        "Bill Ray": "William Ray",
        "Ray, Bill": "Ray, William",
        "Ray, Ray": "Ray, Raymond",
        "BILL RAY, JR": "WILLIAM RAY, JR",
        "Mr Ray": "Mr Ray",
        "Dr Tom Dick Rich": "Dr Thomas Dick Rich",
        "Bill & Sue Ray": "William & Susan Ray",
        "Mr Bill & Mrs Sue Ray": "Mr William & Mrs Susan Ray",
        "Bill and Sue": "William and Susan",
        "Ray": "Raymond",
    },
    "street": {
        "Court Road": "Court Rd",
        "12 Avenue Road, Elk Grove": "12 Avenue Rd, Elk Grove",
        "12 Broadway, Elk Grove": "12 Broadway, Elk Grove",
        "5 Main Street Elk Grove CA": "5 Main St Elk Grove CA",
        "5 Main St Elk Grove": "5 Main St Elk Grove",
        "5 Main Street St Albans": "5 Main St St Albans",
        "3 Saint John Street": "3 Saint John St",
        "Rose Court, 2 Old Court House Lane": "Rose Court, 2 Old Court House Ln",
        "Flat 2, 9 Grove Terrace": "Flat 2, 9 Grove Ter",
        "12 The Avenue": "12 The Avenue",
        "5th Avenue": "5th Ave",
        "Berliner Strasse 5": "Berliner Strasse 5",
    },
    "capitalised": {
        "SW1A 2AA": "SW1A 2AA",
        "10 downing st, london sw1a 2aa": "10 Downing St, London SW1A 2AA",
        "2ND FLOOR, LONDON N1 2ND": "2nd Floor, London N1 2ND",
        "OTTAWA ON K1A 0B1": "Ottawa ON K1A 0B1",
        "1012 AB AMSTERDAM": "1012 AB Amsterdam",
        "1200 ST JOHN ST NW APT 4B": "1200 St John St NW Apt 4B",
        "PO BOX 7, PORTLAND OR 97201": "PO Box 7, Portland OR 97201",
        "4 OAK CT, HARTFORD, CT": "4 Oak Ct, Hartford, CT",
        "ALBANY, NY": "Albany, NY",
        "MS MCDONALD, AL": "Ms McDonald, Al",
        "ANN COLE PHD": "Ann Cole PhD",
        "DON'T STOP LLC": "Don't Stop LLC",
        "ann@example.org": "ann@example.org",
    },
    "region": {"Western Australia": "WA", "Washington": "WA"},
}


@pytest.mark.parametrize("spelling", RESPELT)
def test_a_word_is_respelt_only_in_the_place_where_it_means_that(spelling):
    wanted = RESPELT[spelling]
    assert dict(zip(wanted, respelt(pa.array(wanted, TEXT), spelling).to_pylist(), strict=True)) == wanted


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Mr J & Mrs M Smith", "Mr Mrs|J & M||Smith|"),
        ("John A & Mary B Cole", "|John A & Mary|B|Cole|"),
        ("Mr/Mrs J Smith", "Mr/Mrs|J||Smith|"),
        ("Ann Cole, D.D.S.", "|Ann||Cole|D.D.S."),
        ("Ann Cole RN MBA", "|Ann||Cole|RN MBA"),
        ("Md Rahman", "|Md||Rahman|"),
    ],
)
def test_couples_and_qualifications_are_split(name, parts):
    assert "|".join(name_parts(name)) == parts


def step(action, column, **settings):
    return {"action": action, "column": column, **settings}


@pytest.mark.parametrize(
    ("first", "deciding", "steps", "wanted"),
    [
        ("78.880", "1,5", [step("standardise", "x", spelling="number")], "78880"),
        ("78,880", "1,5", [step("standardise", "x", spelling="number")], "78.88"),
        ("03/04/1990", "12/25/1990", [step("standardise", "x", spelling="date")], "1990-03-04"),
        ("78.880", "1,5", [step("flag", "x", highest="1.000")], "too high"),
        (
            "78.880",
            "1,5",
            [step("rename", "x", name="y"), step("standardise", "y", spelling="number")],
            "78880",
        ),
    ],
)
def test_the_preview_shows_what_is_saved_though_the_deciding_row_is_outside_its_sample(
    first, deciding, steps, wanted, client, dataset_of, work, monkeypatch
):
    monkeypatch.setattr(preview, "SAMPLE_ROWS", 8)
    cells = [first] * 5 + [deciding] + [first] * 34
    source = dataset_of("id,x\n" + "".join(f'p{row},"{cell}"\n' for row, cell in enumerate(cells)))
    address = f"/datasets/{source.pk}/prepare/"
    page = client.get(address, {"steps": json.dumps(steps)})
    previewed, _ = page.context["sides"][-1].rows[0][-1]
    client.post(address, {"name": "Tidy"}, query_params={"steps": page.context["written"]})
    work()
    saved = store.load(Dataset.objects.get(name="Tidy")).cells.columns[-1][0].as_py()
    assert (previewed, saved) == (wanted, wanted)


def test_ids_that_change_only_outside_the_sample_count_as_changed():
    rows = pa.table({"id": pa.array(["a1", "a2", "A3"], TEXT), "town": pa.array(["Rye"] * 3, TEXT)})
    sample = Table("list.csv", rows.slice(0, 2))

    def keeps_ids(*steps):
        return keeps_column(sample, steps, "id", lambda columns: [rows.select(columns)])

    assert not keeps_ids(Standardise(column="id", spelling="lower"))
    assert keeps_ids(Standardise(column="id", spelling="spaces"), Rename(column="town", name="city"))
