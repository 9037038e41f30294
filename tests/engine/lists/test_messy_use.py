"""Files and records as they come when a system's export changes, or a spreadsheet has saved them."""

import random

import pandas as pd
import pytest

import linkwright
from linkwright.errors import InputError
from linkwright.lists import LoadHeld, WasErased
from tests.engine.lists.conftest import ANN, a_pair, crm, crosswalk, two_singles
from tests.paths import SHARED

HEADERS = {"given_name": "First name", "surname": "Last name", "date_of_birth": "DOB", "postcode": "Zip"}


@pytest.fixture
def place(tmp_path):
    return {"location": tmp_path / "list"}


def renamed(record):
    return {HEADERS.get(name, name): value for name, value in record.items()}


def test_a_file_with_other_headers_for_its_columns_changes_nothing(kept):
    report = kept.load("crm", crm().rename(columns=HEADERS))
    assert (report.added, report.changed, report.deleted) == (0, 0, 0)
    assert "Last name is taken for the column that crm calls surname." in report.notes


def test_a_record_with_other_headers_than_its_source_is_compared(kept):
    assert kept.put("crm", "N1", ANN) == kept.put("crm", "N2", renamed(ANN))
    assert kept.record("crm", "N2").cells["surname"] == "Quistorp"
    with pytest.raises(InputError, match="has name, where crm has given_name, surname"):
        kept.put("crm", "N3", {"name": "Annabel Quistorp"})


def test_a_source_in_another_case_is_not_a_second_source(kept):
    with pytest.raises(InputError, match="has a source 'crm'"):
        kept.load("CRM", crm(), id="id")


@pytest.mark.parametrize("append", [False, True])
def test_ids_that_lost_their_leading_zeros_are_the_same_ids(empty, append):
    rows = crm()[:60]
    empty.load("crm", rows.assign(id=[f"{n:04d}" for n in range(60)]), id="id")
    report = empty.load("crm", crm()[:61].assign(id=range(61)), append=append)
    assert (report.added, report.changed, report.deleted) == (1, 0, 0)
    assert empty.record("crm", "0060").cells["id"] == "0060"


def test_ids_of_several_lengths_are_taken_as_written(empty):
    empty.load("crm", crm()[:2].assign(id=["007", "8"]), id="id")
    assert empty.load("crm", crm()[2:3].assign(id=["7"]), append=True).added == 1


@pytest.mark.parametrize(
    "record",
    [renamed(ANN), {name: value.upper() for name, value in ANN.items()}, ANN | {"exported": "today"}],
    ids=["headers", "capitals", "a further column"],
)
def test_an_erased_row_stays_out_in_another_dress(kept, record):
    kept.erase_entity(kept.put("crm", "N1", ANN))
    with pytest.raises(WasErased):
        kept.put("web", "W1", record)
    assert kept.put("web", "W2", ANN | {"given_name": "Rupert"})


@pytest.mark.full
def test_notes_edits_rules_and_the_vocabulary_lose_an_erased_person(kept, place):
    ann, other = kept.put("crm", "N1", ANN), two_singles(kept)[0]
    entries = [{"text": "Quistorp", "means": "Quistorp Annabel"}, {"text": "Bill", "means": "William"}]
    entries.append({"text": "Quistrop", "means": "Quistorp"})
    kept.configure(never_link='surname = "Quistorp", date_of_birth > "2961-04-23"', vocabulary=entries)
    kept.decide(*a_pair(kept), "same", note="Mrs Quistorp says so")
    kept.edit(other.entity_id, "address", "c/o Quistorp")
    kept.load("crm", crm()[:1].assign(id="N2"), append=True)  # Its undo keeps a copy of the settings.
    before = crosswalk(kept)
    kept.erase_entity(ann)
    assert crosswalk(kept) == {name: entity for name, entity in before.items() if entity != ann}
    assert [entry.text for entry in kept.spec.vocabulary] == ["Bill"]
    assert not [file for file in place["location"].iterdir() if b"quistorp" in file.read_bytes().lower()]
    assert kept.refit().refitted


def test_a_limit_in_a_rule_outlives_someone_who_had_that_value(kept):
    ann = kept.put("crm", "N1", ANN)
    kept.configure(never_link='date_of_birth < "1961-04-23"')
    kept.erase_entity(ann)
    assert kept.spec.never_link == 'date_of_birth < "1961-04-23"'


def test_a_rule_that_names_files_by_letter_holds_for_a_match(kept):
    kept.put("deaths", "D1", ANN | {"died": "2020-05-17"})
    kept.put("crm", "N1", crm().iloc[0].drop("id").to_dict() | {"enrolled": "2001-02-23"})
    kept.configure(never_link="b.died < a.enrolled")
    assert kept.match(ANN | {"enrolled": "2019-01-30"})[0].decision == "link"
    assert kept.match(ANN)[0].decision == "link"
    assert kept.match(ANN | {"enrolled": "2021-01-30"}) == []


def catalogues():
    """Two shops' names for 300 products, which come in families."""
    draw = random.Random(4)
    makers = ["Norvik", "Altona", "Brill", "Kestrel", "Omnia", "Tessel"]
    kinds = ["Cordless Drill", "Steam Iron", "Digital Camera", "Stereo Headset", "Toaster Oven"]
    words = ["black", "white", "compact", "deluxe", "portable", "silver", "steel", "travel", "quiet", "smart"]
    words += ["slim", "classic", "eco", "mini"]
    one, other = [], []
    for number in range(300):
        maker, kind, own = draw.choice(makers), draw.choice(kinds), draw.sample(words, 3)
        code = f"{draw.choice('ABCDEFG')}{draw.choice('KLMNP')}{draw.randrange(100, 999)}"
        one.append((number, f"{maker} {' '.join(own)} {kind} - {code}", f"{draw.randrange(20, 400)}.00"))
        other.append((number, f"{maker} {kind} {' '.join(own[:2])} {code if number % 2 else ''}", "9.99"))
    return [pd.DataFrame(rows, columns=["id", "product name", "price"]) for rows in (one, other)]


def test_two_catalogues_link_as_in_a_merge_and_a_new_price_splits_nothing(empty):
    one, other = catalogues()
    job = linkwright.link(one, other, id="id").entities.pivot(
        index="id", columns="source", values="entity_id"
    )
    empty.load("a", one, id="id")
    empty.load("b", other, id="id")
    ids = crosswalk(empty)
    assert (
        sum(ids["a", str(n)] == ids["b", str(n)] for n in range(300)) >= 0.95 * (job.a == job.b).sum() > 150
    )
    assert not empty.load("a", one[:60].assign(price="1.00"), append=True).revision.refitted
    after = crosswalk(empty)
    assert all(after["a", n] == after["b", n] for _, n in ids if ids["a", n] == ids["b", n])


def test_a_renamed_phone_is_known_by_its_values_and_another_phone_is_not(kept):
    rows = crm().rename(columns={"phone": "Contact"})
    report = kept.preview("crm", rows)
    assert (report.changed, report.notes) == (0, ["Contact is taken for the column that crm calls phone."])
    others = rows.assign(Contact=[f"020 7946 {number:04}" for number in range(len(rows))])
    assert kept.preview("crm", others).changed == len(rows)


def test_a_file_with_nothing_to_compare_is_held(kept):
    with pytest.raises(LoadHeld, match="none of the columns"):
        kept.load("shop", catalogues()[0], id="id")


@pytest.mark.parametrize("header", ["name", "Description"])
def test_a_catalogue_matches_a_table_as_a_merge_does_whatever_its_titles_are_called(empty, header):
    one, other = (each.assign(brand=each["product name"].str.split().str[0]) for each in catalogues())
    other = other.rename(columns={"product name": header})
    linked = linkwright.link(one, other, id="id").table("linked")
    empty.load("a", one, id="id")
    ids, found = crosswalk(empty), empty.match_table(other, "id").to_pylist()
    right = sum(row["decision"] == "link" and row["entity_id"] == ids["a", row["id"]] for row in found)
    assert right >= 0.95 * (linked.id_a == linked.id_b).sum() > 150


def test_next_months_products_are_linked_and_their_prices_stand_side_by_side(empty):
    one, other = catalogues()
    linked = linkwright.link(one, other, id="id").table("linked")
    empty.load("a", one, id="id")
    empty.load("b", other[:260], id="id")
    empty.load("b", other, id="id")
    rows = empty.table("attached").to_pandas().astype({"id": int}).set_index("id").sort_index()
    assert list(rows.price) == list(one.price)
    expected = linked.id_a[(linked.id_a == linked.id_b) & (linked.id_b >= 260)]
    assert len(expected) > 20
    assert set(rows.price_b[expected]) == {"9.99"}


@pytest.mark.full
def test_families_of_products_are_told_apart_as_in_a_merge(empty):
    folder = SHARED / "data" / "amazon_google"
    if not folder.exists():
        pytest.skip("The labelled sets are not here.")
    for source in "ab":
        empty.load(source, folder / f"{source}.csv", id="id")
    rows = empty.table("entities").to_pandas()
    pairs = rows[rows.source == "a"].merge(rows[rows.source == "b"], on="entity_id")
    truth = pd.read_csv(folder / "truth.csv")
    right = len(pairs.merge(truth, left_on=["id_x", "id_y"], right_on=["id_a", "id_b"]))
    assert right / len(pairs) > 0.68
    assert right / len(truth) > 0.6
