"""Erasing a person from lasting lists, and the same requests over REST."""

import pytest

from core.models import AuditEvent, Role
from core.services.sharing import share
from core.services.subjects import rename
from linkwright.spec import Spec
from lists.models import Operation
from lists.services import commands
from lists.services.stores import store_of
from privacy.services import in_lists, requests
from tests.api.script import Script
from tests.privacy import traces
from tests.privacy.people import EMAIL, ROWS, VALUES, as_csv, people


def crosswalk(kept):
    return {line["id"]: line["entity_id"] for line in store_of(kept).table("entities").to_pylist()}


@pytest.mark.full
def test_a_list_loses_them_for_good_and_keeps_everyone_else(
    user, kept, dataset_of, work, erase, left, tmp_path
):
    moved = [*ROWS[0][:4], "9 Xanthippe Mews", *ROWS[0][5:]]
    second = dataset_of(as_csv(people([moved, ROWS[1]])).decode(), "second.csv")
    commands.load(user, kept, "crm", second)
    commands.match_file(user, kept, second, "id")
    commands.load(user, kept, "other", second, id="id", consent=Operation.Consent.NONE)
    work()
    before = crosswalk(kept)

    erase(EMAIL)

    assert left() == traces.in_folder(tmp_path, VALUES) == {}
    others = {name: entity for name, entity in before.items() if not name.startswith("ZQ")}
    assert crosswalk(kept) == others
    commands.load(user, kept, "crm", dataset_of(as_csv(people()).decode(), "again.csv"))
    work()
    assert crosswalk(kept) == others


@pytest.mark.full
def test_an_emptied_row_is_loaded_into_no_list(user, kept, members, work, erase):
    erase()
    members.refresh_from_db()
    commands.load(user, kept, "crm", members)
    later = commands.keep(user, kept.job)
    work()
    later.refresh_from_db()
    assert len(crosswalk(kept)) == len(crosswalk(later)) == 150


def test_someone_who_is_only_in_a_list_is_found_there(user, kept, search, erase):
    store_of(kept).put("crm", "N1", {"id": "N1", "given_name": "Perpetua", "surname": "Vandersloot"})
    [held] = requests.found(user, search("vandersloot"))
    assert (held.subject, held.records[0]["given_name"]) == (kept, "Perpetua")
    erase("vandersloot")
    assert "N1" not in crosswalk(kept)


@pytest.mark.full
def test_the_receipt_names_what_came_after_the_search_and_rules_lose_their_values(
    user, kept, dataset_of, search, work
):
    store_of(kept).configure(never_link=f'email = "{EMAIL}"')
    request = search()
    late = dataset_of(as_csv(people()).decode(), "late.csv")
    requests.erase(user, request, range(len(request.findings)))
    work()
    request.refresh_from_db()
    assert [line["subject"] for line in request.receipt["unreached"] if line["subject"]] == [str(late.pk)]
    assert store_of(kept).spec.never_link == 'email = "[erased]"'


@pytest.mark.full
def test_a_worker_that_dies_between_the_list_and_the_receipt_is_followed_by_another(
    kept, erase, left, tmp_path, monkeypatch
):
    really = in_lists.erase

    def die_once(*arguments):
        monkeypatch.setattr(in_lists, "erase", really)
        really(*arguments)
        raise RuntimeError

    monkeypatch.setattr(in_lists, "erase", die_once)
    assert [line["kind"] for line in erase().receipt["erased"]] == ["dataset", "job", "list"]
    assert left() == traces.in_folder(tmp_path, VALUES) == {}


@pytest.mark.full
def test_their_name_in_someone_elses_hand_edit_does_not_pass_for_a_common_one(user, kept, erase, left):
    rename(user, kept, "The Quillfeather appeal")
    other = next(entity for own_id, entity in crosswalk(kept).items() if not own_id.startswith("ZQ"))
    store_of(kept).edit(other, "address", "c/o Quillfeather")
    erase()
    assert left() == {}


def test_rest_lists_no_empty_line_for_them(api, members, finished, erase):
    job = finished(Spec(id_a="id"), members)
    erase()
    rows = api("GET", f"datasets/{members.pk}/rows?limit=1000")
    assert rows["count"] == sum(bool(row["surname"]) for row in rows["items"]) == 150
    assert api("GET", f"datasets/{members.pk}/rows?q=erased")["count"] == 0
    entities = api("GET", f"jobs/{job.pk}/entities?order=all&limit=1000")
    assert (entities["count"], sum(each["size"] for each in entities["items"])) == (
        len(entities["items"]),
        150,
    )


def test_rest_searches_exports_and_erases(api, kept, left):
    found = api("POST", "requests", {"words": EMAIL})
    assert sorted(each["kind"] for each in found["records"]) == ["dataset"] * 3 + ["list"]
    address, chosen = f"requests/{found['id']}", {"records": [each["number"] for each in found["records"]]}
    exported = api("POST", f"{address}/export", chosen)
    assert {each["kind"] for each in exported if EMAIL in repr(each["held"])} == {"dataset", "job", "list"}
    assert AuditEvent.objects.filter(action="download", detail__contains=found["id"]).count() == 3
    api("POST", f"{address}/erase", {"records": [4]}, expect=422)

    done = api("POST", f"{address}/erase", chosen)

    assert [line["kind"] for line in done["receipt"]["erased"]] == ["dataset", "job", "list"]
    assert api("GET", "requests")["items"][0]["status"] == "erased"
    assert left() == {}


def test_a_search_shows_nothing_once_a_share_has_ended(user, colleague, team, members, api):
    share(user, members, team, Role.VIEWER)
    theirs = Script(colleague)
    address = f"requests/{theirs('POST', 'requests', {'words': EMAIL})['id']}"
    api("GET", address, expect=404)
    assert theirs("GET", address)["records"]
    share(user, members, team, None)
    assert theirs("GET", address)["records"] == []
    theirs("POST", f"{address}/export", {"records": [0]}, expect=422)
