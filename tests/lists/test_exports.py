"""The downloads of a long list, which a worker makes."""

import re
from datetime import timedelta

import pyarrow.parquet as pq
import pytest
from django.core.files.storage import default_storage

from linkwright.lists import KeptList
from lists.services import commands, downloads, exports, lifecycle, records
from tests.lists.supporters import STRANGER, crosswalk
from tests.lists.test_pages import lines_of


@pytest.fixture(autouse=True)
def every_list_is_long(monkeypatch):
    monkeypatch.setattr(downloads, "MAX_IN_REQUEST", 10)


def waiting_address(client, address):
    waiting = client.get(address)
    assert waiting.status_code == 202
    return address + waiting["Refresh"].partition("url=")[2]


def test_a_worker_makes_the_table_once_and_a_change_does_not_hold_it_up(
    client, user, kept, work, monkeypatch
):
    address, before = f"/lists/{kept.pk}/files/merged.csv", set(crosswalk(kept).values())
    again = waiting_address(client, address)
    assert waiting_address(client, address) == again
    work()
    monkeypatch.setattr(KeptList, "table", None)  # No request makes a table.
    assert len(client.get(address.replace(".csv", ".json")).getvalue()) > 1000
    records.put(user, kept, ("crm", "new"), STRANGER)
    assert {line["entity_id"] for line in lines_of(client.get(again))} == before
    assert waiting_address(client, address) != again


def test_a_table_that_cannot_be_made_says_why_and_needs_no_attention(client, kept, work):
    again = waiting_address(client, f"/lists/{kept.pk}/files/suppressed.csv")
    work()
    assert "no suppression list" in client.get(again, follow=True).text
    assert not lifecycle.needing_attention(kept)


def test_a_program_that_cannot_wait_is_told_where_to_go_on(api, kept, work):
    detail = api("GET", f"lists/{kept.pk}/files/entities.json?wait=0", expect=409)
    work()
    lines = api("GET", re.search(r"lists/.*export=\d+", str(detail))[0])
    assert {line["id"]: line["entity_id"] for line in lines} == crosswalk(kept)


def test_an_export_that_an_erasure_overtakes_is_made_again(client, kept, work, monkeypatch):
    make_table, made = exports.make_table, []

    def overtaken(kept, store, name):
        made.append(make_table(kept, store, name))
        if len(made) == 1:
            store.erase_entity(made[0]["entity_id"][0].as_py())
            lifecycle.forget_exports([kept])
        return made[-1]

    monkeypatch.setattr(exports, "make_table", overtaken)
    again = waiting_address(client, f"/lists/{kept.pk}/files/merged.csv")
    work()
    assert len(lines_of(client.get(again))) == len(made[0]) - 1


def test_an_export_expires(client, kept, work, monkeypatch, django_capture_on_commit_callbacks):
    waiting_address(client, f"/lists/{kept.pk}/files/merged.csv")
    work()
    exports.expire()
    [name] = kept.files
    assert default_storage.exists(name)
    monkeypatch.setattr(exports, "KEPT_FOR", timedelta(seconds=-1))
    with django_capture_on_commit_callbacks(execute=True):
        exports.expire()
    assert (kept.files, default_storage.exists(name)) == ([], False)


def test_matches_are_stored_without_the_files_cells_and_come_with_them(user, kept, dataset_of, work):
    asked = dataset_of("id,given_name,surname\nq1,,\nq2,Ivo,Quarrie\nq3,Una,Vell\n", "asked.csv")
    asked.erased_rows = [0]
    asked.save()
    matched = commands.match_file(user, kept, asked, "id")
    work()
    matched.refresh_from_db()
    assert "surname" not in pq.read_schema(default_storage.path(matched.result_file)).names
    lines = lines_of(downloads.matches_response(user, matched, "matches.csv", bom=True))
    assert [(line["id"], line["surname"]) for line in lines] == [("q2", "Quarrie"), ("q3", "Vell")]
    assert downloads.matches_response(user, matched, "matches.xlsx", bom=True).getvalue().startswith(b"PK")
