"""/api/lists"""

import csv
import io

import pytest

from linkwright.lists import ListBusy
from tests.lists import charity
from tests.lists.supporters import STRANGER, crosswalk, dataset, kept_list, largest, rows


@pytest.fixture
def kept(user, work):
    return kept_list(user, work)


@pytest.fixture
def at(kept):
    return f"lists/{kept.pk}"


def lines_of(content):
    return list(csv.DictReader(io.StringIO(content.decode())))


@pytest.mark.full
def test_the_charitys_four_files_take_a_second_month_and_keep_their_ids(api, tmp_path):
    def uploaded(path):
        return api.upload(path.read_bytes(), path.name)["id"]

    crm, donations, events, _ = charity.IDS.values()
    spec = {"id_a": crm, "id_b": donations, "more_ids": [events, ""]}
    job = api("POST", "jobs", {"datasets": [*map(uploaded, charity.first_month().values())], "spec": spec})
    api("POST", f"jobs/{job['id']}/run?wait=200")
    made = api("POST", "lists", {"job": job["id"], "name": "Supporters"})
    at = f"lists/{made['id']}"
    assert [source["name"] for source in made["sources"]] == list(charity.IDS)
    before = charity.crosswalk(api("GET", f"{at}/files/entities.csv"))
    of_job = lines_of(api("GET", f"jobs/{job['id']}/files/entities.csv"))
    names = dict(zip("abcd", charity.IDS, strict=True))
    assert before == {(names[line["source"]], line["id"]): line["entity_id"] for line in of_job}

    for source, (path, append, counts) in charity.second_month(tmp_path).items():
        body = {"dataset": uploaded(path), "append": append}
        for expected in (counts, (0, 0, 0)):
            report = api("POST", f"{at}/sources/{source}/load", body)["report"]
            assert (report["added"], report["changed"], report["deleted"]) == expected
    after = charity.crosswalk(api("GET", f"{at}/files/entities.csv"))
    charity.assert_ids_are_kept(before, after, lines_of(api("GET", f"{at}/files/retired.csv")))
    assert {line["entity_id"] for line in lines_of(api("GET", f"{at}/files/merged.csv"))} == {*after.values()}
    [newcomer] = api("GET", f"{at}/entities?q=quarrie")
    assert {record["source"] for record in newcomer["records"]} == {"crm", "newsletter"}
    assert api("POST", f"{at}/match", charity.NEWCOMER)[0]["entity_id"] == newcomer["entity_id"]

    # A copy that follows the feed ends as the crosswalk.
    copy, feed = dict(before), {"cursor": made["cursor"], "more": True}
    while feed["more"]:
        feed = api("GET", f"{at}/changes?cursor={feed['cursor']}&limit=50")
        for change in feed["changes"]:
            if change["kind"] in ("added", "changed", "moved"):
                copy[change["source"], change["id"]] = change["entity_id"]
            elif change["kind"] == "deleted":
                del copy[change["source"], change["id"]]
    assert copy == after


def test_put_and_delete_are_idempotent_and_seen_at_once(api, at):
    record = f"{at}/sources/crm/records/2027/n 1"
    assert [each for each in api("POST", f"{at}/match", STRANGER) if each["decision"] == "link"] == []
    placed, cursor = api("PUT", record, STRANGER | {"postcode": 12345}), api("GET", at)["cursor"]
    assert api("PUT", f"{record}/", STRANGER | {"postcode": "12345", "city": None}) == placed
    assert api("GET", f"{at}/changes?cursor={cursor}")["changes"] == []
    assert api("GET", record)["id"] == "2027/n 1"
    best = api("POST", f"{at}/match?limit=1", {"surname": "Quarie", "phone": STRANGER["phone"]})[0]
    assert best["entity_id"] == placed["entity_id"]
    assert {"surname", "phone"} <= {reason["name"] for reason in best["reasons"]}
    for _ in range(2):
        api("DELETE", record, expect=204)
    api("GET", record, expect=404)
    api("GET", f"{at}/entities/{placed['entity_id']}", expect=410)
    assert [each["kind"] for each in api("GET", f"{at}/history")["items"]] == ["delete", "put", "keep"]


def test_a_held_load_is_refused_until_it_is_confirmed_and_can_be_undone(api, at, kept, user, work):
    before, body = crosswalk(kept), {"dataset": str(dataset(user, work, rows()[:30]).pk)}
    assert api("POST", f"{at}/sources/crm/load", body | {"preview": True})["report"]["deleted"] == 130
    refusal = api("POST", f"{at}/sources/crm/load", body, expect=409)
    [held] = api("GET", at)["attention"]
    assert (held["status"], crosswalk(kept)) == ("held", before)
    done = api("POST", refusal.rpartition("/api/")[2].rstrip("."))
    assert (done["id"], done["status"], api("GET", at)["records"]) == (held["id"], "done", 30)
    api("POST", f"{at}/undo")
    assert crosswalk(kept) == before
    assert "no load to undo" in api("POST", f"{at}/undo", expect=422)


def test_corrections_and_the_redirect_of_a_retired_id(api, at, kept):
    *_, last = largest(kept)
    name = {"source": "crm", "id": last.id}
    new = api("POST", f"{at}/split", {"records": [name]})["entity_id"]
    assert [each["id"] for each in api("GET", f"{at}/entities/{new}")["records"]] == [last.id]
    assert api("POST", f"{at}/join", {"a": new, "b": last.entity_id}) == {"entity_id": last.entity_id}
    redirect = api.client.get(f"/api/{at}/entities/{new}")
    assert (redirect.status_code, redirect["Location"]) == (307, f"/api/{at}/entities/{last.entity_id}")
    values = api("PUT", f"{at}/cells", {"entity_id": new, "column": "city", "value": "Ely"})
    assert [(each["column"], each["value"]) for each in values if each["edited_by"]] == [("city", "Ely")]
    entity = api("GET", f"{at}/entities/{last.entity_id}")
    assert entity["former_ids"] == [new]
    assert entity["links"][0]["sentence"]


def test_a_file_is_matched_and_not_added(api, at, kept, user, work):
    asked = dataset(user, work, [*rows()[:9], STRANGER | {"id": "n1"}])
    matched = api("POST", f"{at}/match-file", {"dataset": str(asked.pk), "id": "id"})
    lines, ids = lines_of(api("GET", f"{at}/operations/{matched['id']}/files/matches.csv")), crosswalk(kept)
    assert {line["id"]: line["entity_id"] for line in lines[:9]}.items() <= ids.items()
    assert (matched["report"]["matched"], matched["report"]["unmatched"], len(ids)) == (9, 1, 160)


def test_what_cannot_be_used_is_refused_with_its_cause(api, at, user, work, monkeypatch):
    record, other_columns = f"{at}/sources/crm/records/n1", dataset(user, work, [{"colour": "red"}])
    assert "given_name, surname" in api("POST", f"{at}/match", {"shoe": "9"}, expect=422)
    api("POST", f"{at}/match", {}, expect=422)
    api("PUT", record, {"surname": ["Lee"]}, expect=422)
    api("PUT", record, "[]", expect=422)
    assert "cmr" in api("GET", f"{at}/sources/cmr/records/n1", expect=404)
    assert "id" in api("POST", f"{at}/sources/crm/load", {"dataset": str(other_columns.pk)}, expect=422)
    assert "merged.csv" in api("GET", f"{at}/files/links.csv", expect=404)
    assert "name" in api("POST", "lists", {}, expect=422)

    def busy(*arguments, **named):
        raise ListBusy

    monkeypatch.setattr("linkwright.lists.KeptList.put", busy)
    api("PUT", record, STRANGER, expect=503)
