"""One record at a time: matching, putting, deleting, and the ids and history that follow."""

import io
import sqlite3

import pandas as pd
import pytest

import linkwright
from linkwright import InputError
from linkwright.lists import NotInList
from tests.engine.lists.conftest import ANN, a_pair, crm, crosswalk, two_singles

QUERIES = {
    "whole": ANN,
    "mistyped": ANN | {"surname": "Qvistorp", "phone": None},
    "name": {"given_name": "Annabel", "surname": "Quistorp"},
    "whole name": {"name": "Quistorp, Annabel", "zip": 90517},
    "other headers": {"First Name": "ANNABEL", "DOB": "23 April 1961", "amount": 5},
    "phone": {"phone": "+1 (617) 555 0142"},
    "surname": {"surname": "quistorp"},
}


def test_any_subset_of_the_fields_finds_a_record_as_soon_as_it_is_put(kept):
    assert not kept.match(ANN)
    ann, revision = kept.put("crm", "ann", ANN), kept.info().revision
    found = {name: kept.match(query)[0] for name, query in QUERIES.items()}
    assert {name: best.entity_id for name, best in found.items()} == dict.fromkeys(QUERIES, ann)
    assert (found["whole"].decision, found["surname"].decision) == ("link", "review")
    assert ("surname", "one letter apart") in [(each.name, each.words) for each in found["mistyped"].reasons]
    assert kept.info().revision == revision


def test_a_relative_is_not_matched(kept):
    kept.put("crm", "ann", ANN)
    husband = ANN | {"given_name": "Robert", "sex": "M", "date_of_birth": "1958-11-02"}
    assert all(each.decision == "no link" for each in kept.match(husband))


@pytest.mark.parametrize(
    "record", [{}, "Ann", {"colour": "red"}, {"surname": "x" * 100_001}, {"": "x"}], ids=range(5)
)
def test_what_is_no_record_is_refused(kept, record):
    with pytest.raises(InputError):
        kept.match(record)


def test_a_file_is_matched_as_its_records_are(kept):
    rows = pd.concat([crm()[:40], pd.DataFrame([ANN | {"id": "ann"}])]).rename(
        columns={"surname": "Last name"}
    )
    lines = kept.match_table(rows, id="id").to_pylist()
    assert list(lines.pop().values()) == ["ann", "", 0, "no link", ""]
    for line, record in zip(lines, rows.to_dict("records"), strict=False):
        assert line["entity_id"] == kept.record("crm", line["id"]).entity_id
        assert line["probability"] == pytest.approx(kept.match(record)[0].probability, abs=1e-6)


def test_put_and_delete_are_idempotent(kept):
    ann, revision = kept.put("crm", "ann", ANN), kept.info().revision
    assert (kept.put("crm", " ann ", ANN), kept.info().revision) == (ann, revision)
    assert kept.put("web", 7, {"name": "Annabel Quistorp", "phone": "6175550142"}) == ann
    assert [kept.delete("crm", "ann"), kept.delete("crm", "ann"), kept.resolve(ann)] == [True, False, ann]
    assert [kept.delete("web", "7"), kept.resolve(ann), kept.match(ANN)] == [True, None, []]
    with pytest.raises(NotInList):
        kept.resolve("E0000000000")


def test_a_list_can_be_built_by_puts_alone(empty):
    assert empty.match(ANN) == []
    assert len(empty.table("merged")) == 0
    ann = empty.put("web", "1", ANN)
    assert empty.put("web", "2", crm().iloc[0].drop("id")) != ann
    assert empty.put("web", "3", ANN | {"given_name": "Anabel"}) == ann


def test_a_record_that_becomes_someone_else_leaves_the_id_to_the_other(kept):
    first, second = a_pair(kept)
    entity_id = kept.record(*first).entity_id
    assert kept.put(*first, ANN) != entity_id
    assert kept.record(*second).entity_id == entity_id


def test_in_a_join_the_older_id_survives_and_the_other_redirects(kept):
    old, new = two_singles(kept)[0].entity_id, kept.put("crm", "ann", ANN)
    cursor = kept.info().cursor
    assert kept.join(new, old, by="Mia") == kept.resolve(new) == old
    entity = kept.entity(new)
    assert (entity.entity_id, entity.former_ids, [link.decided_by for link in entity.links]) == (
        old,
        [new],
        ["Mia"],
    )
    assert [change.kind for change in entity.history] == ["added", "added", "moved", "retired"]
    assert kept.table("retired").to_pylist()[0]["merged_into"] == old
    first = kept.changes(cursor, limit=1)
    assert (first.changes[0].id, first.changes[0].previous_entity_id, first.more) == ("ann", new, True)
    assert not kept.changes(first.cursor).more


def test_a_split_outlives_changed_cells_a_deletion_and_a_refit(kept):
    [ann] = {kept.put("crm", name, ANN) for name in "abcde"}
    part = kept.split([("crm", "a"), ("crm", "b")])
    kept.put("crm", "b", ANN | {"phone": ""})
    kept.delete("crm", "a")  # The split was recorded against this record.
    kept.put("crm", "c", ANN | {"city": ""})
    kept.refit()
    assert part != ann
    assert [kept.record("crm", name).entity_id for name in "bcde"] == [part, ann, ann, ann]


def test_a_join_outlives_the_record_that_it_was_recorded_against(kept):
    first, second = a_pair(kept)
    joined = kept.join(kept.record(*first).entity_id, kept.put("crm", "ann", ANN))
    kept.delete(*first)
    assert kept.record(*second).entity_id == kept.record("crm", "ann").entity_id == joined


def test_an_answered_doubt_leaves_the_queue_for_good(kept):
    kept.put("crm", "ann", ANN)
    kept.put("crm", "bob", ANN | {"given_name": "Robert", "sex": "M", "date_of_birth": "1958-11-02"})
    kept.put("crm", "who", ANN | {"given_name": "", "sex": "", "date_of_birth": ""})

    def doubted():
        return {
            frozenset((each.one.id, each.other.id))
            for each in kept.doubts(1000)
            if "who" in (each.one.id, each.other.id)
        }

    assert len(doubted()) == 2
    kept.decide(("crm", "who"), ("crm", "ann"), "unsure")
    assert doubted() == {frozenset(("who", "bob"))}
    kept.decide(("crm", "who"), ("crm", "bob"), "same")
    kept.refit()
    assert not doubted()


def test_an_edited_cell_outlives_a_load_and_a_merge(kept):
    old, ann = two_singles(kept)[0].entity_id, kept.put("crm", "ann", ANN)
    kept.edit(ann, "City", "Ottershaw Green", by="Mia")
    kept.load("crm", pd.DataFrame([ANN | {"id": "ann", "city": "Otter"}]), append=True)
    kept.join(old, ann)
    values = {each.column: each for each in kept.entity(old).values}
    assert (values["city"].value, values["city"].edited_by) == ("Ottershaw Green", "Mia")
    assert (
        kept.record(values["surname"].source, values["surname"].id).cells["surname"]
        == values["surname"].value
    )
    merged = kept.table("merged").to_pandas().set_index("entity_id")
    assert merged.loc[old, list(values)].to_dict() == {column: each.value for column, each in values.items()}
    kept.edit(old, "city", None)
    assert "Ottershaw Green" not in kept.table("merged")["city"].to_pylist()


def test_a_list_of_things_finds_a_name_by_its_rare_words(empty):
    towns = crm().city.drop_duplicates()
    firms = pd.DataFrame(
        {
            "Company": [
                f"{name} {trade} Ltd" for name in crm().surname.unique()[:150] for trade in ("Foods", "Tools")
            ]
        }
    )
    empty.load(
        "vendors", firms.assign(Town=towns.sample(len(firms), replace=True, random_state=1).to_numpy())
    )
    entity_id = empty.put("vendors", "q", {"Company": "Quistorp Marine Engineering Limited", "Town": "Hull"})
    assert empty.match({"name": "QUISTORP MARINE ENGINERING"})[0].entity_id == entity_id


def test_a_backup_moves_a_list_to_another_database(kept, tmp_path):
    kept.split(a_pair(kept)[:1])
    kept.dump(file := io.BytesIO())
    with linkwright.open_list(tmp_path / "copy") as copy:
        copy.restore(file)
        with pytest.raises(InputError, match="not the backup"):
            copy.restore(io.BytesIO(file.getvalue()[:-100]))
        assert (crosswalk(copy), copy.info(), copy.changes()) == (
            crosswalk(kept),
            kept.info(),
            kept.changes(),
        )
        assert copy.put("crm", "ann", ANN) == kept.put("crm", "ann", ANN)


def test_a_later_format_is_refused(tmp_path):
    linkwright.open_list(tmp_path).close()
    connection = sqlite3.connect(tmp_path / "list.sqlite3", isolation_level=None)
    connection.execute("UPDATE state SET format = format + 1")
    connection.close()
    with pytest.raises(InputError, match="later release"), linkwright.open_list(tmp_path) as kept:
        kept.info()


def test_parts_of_a_name_and_an_address_find_a_record_where_the_list_compares_wholes(empty):
    rows = pd.concat([crm(), pd.DataFrame([ANN | {"id": "ann", "surname": "Martin"}])])
    wholes = {
        "name": rows.given_name + " " + rows.surname,
        "address": rows.address + ", " + rows.city + " " + rows.postcode,
    }
    empty.load("crm", rows, id="id")
    empty.load("shop", pd.DataFrame(wholes)[:300])
    name, address = empty.info().fields[:2]
    assert (name, address) == ("given_name + surname", "address + city + postcode")

    def best(**record):
        found = empty.match(record)[0]
        assert found.record.id == "ann"
        return {each.name: each.words for each in found.reasons}

    assert best(**{name: "Annabel Martin", "phone": ""})[f"{name} (surname)"] == "same"
    assert best(given_name="", surname="Martin")[f"{name} (surname)"] == "same"
    assert best(surname="Martin", postcode="90517")[address] == "a little alike"
    assert best(surname="Martin", city="Ottershaw")[address] == "missing"
    assert best(address="7 Weirmouth Lane")[address] == "one within the other"
    assert "crm:ann" in empty.table("sources")["phone"].to_pylist()
