"""The lists, saved jobs, models and encoded files that 0.2.0 and later releases stored give right answers.

Lists keep standard forms, blocking keys and hashes of them, so a change to a standard form shows here.
"""

import pytest

import linkwright
from linkwright.lists import WasErased
from tests.stack import Stack
from tests.system.releases.manual import RELEASES, unpack
from tests.system.releases.supporters import ENCODINGS, JOINED, PARTED, SOURCES, encode, read_csv

# A name and one other detail, in spellings that the list has and that it has not.
KNOWN = [
    *(("C1", "Ann", "Quarrie", "phone", each) for each in ("02079460321", "+44 (0)20 7946 0321")),
    *(("C2", "Tom", "Quistorp", "phone", each) for each in ("617.555.0142", "+1 (617) 555-0142")),
    ("C4", "Maud", "Ellery", "phone", "07700 900123"),
    ("C1", "Ann", "Quarrie", "email", "Ann.Quarrie@Example.org"),
    ("C1", "Ann", "Quarrie", "date_of_birth", "3 April 1961"),
]
ERASED_DETAILS = [
    {"phone": "020 7946 0999"},
    {"phone": "+442079460999"},
    {"email": "ODILE.V@example.net"},
    {"date_of_birth": "19 Aug 1974"},
    {"address": "9 Cedar Yard"},
]


@pytest.fixture(params=RELEASES[1:], ids=lambda release: release.name)
def stored(request, tmp_path):
    unpack(request.param / "supporters.tar.xz", tmp_path)
    return tmp_path


@pytest.fixture
def people(stored):
    with linkwright.open_list(stored / "list", create=False) as kept:
        yield kept


def crosswalk(rows):
    return {(row["source"], row["id"]): row["entity_id"] for row in rows}


def test_a_list_exports_the_same_tables(stored, people):
    people.export(stored / "again")
    for name in ("entities.csv", "merged.csv", "retired.csv"):
        assert read_csv(stored / "again" / name) == read_csv(stored / "exported" / name), name


def test_a_list_finds_each_record_by_its_phone_alone_and_by_its_email_alone(stored, people):
    for row in read_csv(stored / "crm.csv"):
        for column in ("phone", "email"):
            if row[column] and row["id"] != "C3":
                found = {match.entity_id for match in people.match({column: row[column]}, limit=20)}
                assert people.entity_id_of("crm", row["id"]) in found, row[column]


def test_a_list_matches_and_takes_records_in_any_spelling(people):
    for number, (own_id, given_name, surname, column, value) in enumerate(KNOWN):
        record, entity_id = {"given_name": given_name, "surname": surname}, people.entity_id_of("crm", own_id)
        by_name, best = people.match(record)[0], people.match(record | {column: value})[0]
        assert (best.entity_id, best.decision) == (entity_id, "link"), value
        assert sum(each.weight for each in best.reasons) > sum(each.weight for each in by_name.reasons), value
        assert people.put("crm", f"N{number}", record | {column: value}) == entity_id
        people.delete("crm", f"N{number}")
    before = people.info().entities
    people.put("crm", "N", {"given_name": "Zed", "surname": "Underhay", "phone": "020 7946 0888"})
    assert people.info().entities == before + 1


def test_a_list_keeps_out_whom_it_erased_and_not_their_relative(people):
    for detail in ERASED_DETAILS:
        with pytest.raises(WasErased):
            people.put("crm", "N", {"given_name": "Odile", "surname": "Vantongeren", **detail})
    assert people.put("crm", "N", {"given_name": "Piet", "surname": "Vantongeren", "phone": "020 7946 0999"})


def test_loading_the_same_files_and_fitting_again_keeps_ids_decisions_edits_and_erasure(stored, people):
    reports = [people.load(source, stored / f"{source}.csv", append=True) for source in SOURCES]
    assert [(each.added, each.changed, each.erased) for each in reports] == [(0, 0, 1), (0, 0, 1), (0, 0, 0)]
    people.refit()
    then, now = (
        crosswalk(read_csv(stored / "exported/entities.csv")),
        crosswalk(people.table("entities").to_pylist()),
    )
    assert now.keys() == then.keys()
    # A later model may judge a few doubtful records otherwise.
    assert sum(now[name] == then[name] for name in then) >= 0.97 * len(then)
    assert now[JOINED[0]] == now[JOINED[1]]
    assert now[PARTED[0]] != now[PARTED[1]]
    assert "Upper Mossdale" in [each.value for each in people.entity(now["crm", "C1"]).values]
    assert people.spec.vocabulary
    assert people.spec.never_link


def test_a_saved_job_has_the_same_entities_and_takes_a_new_level(stored):
    job = linkwright.load(stored / "saved-job.linkwright")
    then = crosswalk(read_csv(stored / "saved/entities.csv"))
    assert crosswalk(job.entities.to_dict("records")) == then
    assert len(job.change(level=0.999999).merged) > len(job.merged) == len(set(then.values()))


@pytest.mark.parametrize(("setting", "name"), [("model", "model.json"), ("spec", "summary.json")])
def test_the_model_or_the_summary_of_three_files_gives_the_same_entities(stored, setting, name):
    files = [stored / f"{source}.csv" for source in SOURCES]
    job = linkwright.link(*files, id="id", **{setting: stored / "saved" / name})
    assert crosswalk(job.entities.to_dict("records")) == crosswalk(read_csv(stored / "saved/entities.csv"))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_newly_encoded_file_links_with_an_old_one(stored, encoding):
    def linked(rows):
        return {(row["id_a"], row["id_b"]) for row in rows if row["decision"] == "link"}

    new = stored / "new" / encode(Stack(stored / "new"), stored / "web.csv", encoding)
    job = linkwright.link(stored / f"crm-{encoding}.csv", new)
    assert linked(job.links.to_dict("records")) == linked(read_csv(stored / f"links-{encoding}.csv"))
