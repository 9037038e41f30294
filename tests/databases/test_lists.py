"""A list that reads from a database every night, and writes its crosswalk back."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from core.models import Task
from databases.models import DatabaseSource, WriteBack
from databases.services import schedule, sources, writing
from lists.models import Operation


@pytest.fixture
def connection(crm, define, team, user):
    team.members.add(user)
    return define(crm.fields, [team], allows_writing=True)


@pytest.fixture
def kept(api, connection):
    """The address of a list whose source crm refreshes nightly."""
    address = f"lists/{api('POST', 'lists', {'name': 'Supporters'})['id']}"
    fields = {"connection": str(connection.pk), "table": "people", "nightly": True}
    assert api("PUT", f"{address}/sources/crm/database", fields)["report"]["added"] == 153
    return address


@pytest.fixture
def night(work, monkeypatch):
    """Lets a day pass, with two reconcilers at its end."""

    def passed():
        for model in (DatabaseSource, WriteBack):
            model.objects.update(next_night=timezone.now() - timedelta(hours=1))
        for _ in range(2):
            sources.refresh_due()
            writing.write_due()
            work()

    return passed


def last_load(api, kept):
    return api("GET", f"{kept}/databases")["sources"][0]["last_load"]


def test_a_night_loads_the_changes_once_and_the_crosswalk_follows(api, crm, connection, kept, night):
    api("PUT", f"{kept}/write-back", {"connection": str(connection.pk), "table": "ids"})
    before = dict(crm.sql("SELECT id, entity_id FROM ids WHERE source = 'crm'"))
    assert len(before) == 153
    assert before["ZQ-4471"] == before["ZQ-4472"]
    crm.sql("UPDATE people SET id = 'ZQ-9' WHERE id = 'ZQ-4472'")
    night()
    assert Operation.objects.count() == 2
    assert [last_load(api, kept)["report"][name] for name in ("added", "changed", "deleted")] == [1, 0, 1]
    before["ZQ-9"] = before.pop("ZQ-4472")
    assert dict(crm.sql("SELECT id, entity_id FROM ids")) == before


@pytest.mark.parametrize("crm", ["sqlite"], indirect=True)
def test_the_crosswalk_follows_an_undo(api, crm, connection, kept, night, work):
    api("PUT", f"{kept}/write-back", {"connection": str(connection.pk), "table": "ids"})
    crm.sql("DELETE FROM people WHERE id = 'ZQ-4472'")
    night()
    assert crm.sql("SELECT count(*) FROM ids") == [(152,)]
    api("POST", f"{kept}/undo")
    work()
    assert crm.sql("SELECT count(*) FROM ids") == [(153,)]


def test_an_emptied_table_is_held_and_a_lost_one_fails_on_the_page_and_in_the_api(
    api, crm, kept, night, signed_in, user
):
    crm.sql("DELETE FROM people WHERE id LIKE 'P%'")
    night()
    assert last_load(api, kept)["status"] == "held"
    assert "was held" in signed_in(user).get(f"/{kept}/").text
    crm.sql("DROP TABLE people")
    night()
    assert "has no table &#x27;people&#x27;" in signed_in(user).get(f"/{kept}/").text
    detail = api("GET", kept)
    assert {each["status"] for each in detail["attention"]} == {"held", "failed"}
    assert detail["records"] == 153


@pytest.mark.parametrize("crm", ["sqlite"], indirect=True)
def test_it_stops_when_its_user_may_no_longer_use_the_connection(api, connection, kept, night):
    api("PUT", f"{kept}/write-back", {"connection": str(connection.pk), "table": "ids"})
    connection.teams.clear()
    night()
    assert "may no longer use CRM" in last_load(api, kept)["error"]
    assert "may no longer use CRM" in api("GET", f"{kept}/databases")["write_back"]["error"]
    api("PUT", f"{kept}/sources/crm/database", {"connection": str(connection.pk), "table": "ids"}, expect=404)


@pytest.mark.parametrize("crm", ["sqlite"], indirect=True)
def test_no_night_loads_what_was_only_previewed(api, connection, kept, night):
    fields = {"connection": str(connection.pk), "table": "SELECT * FROM people LIMIT 150", "id": "id"}
    api("PUT", f"{kept}/sources/crm/database", fields | {"nightly": True, "preview": True})
    night()
    assert (last_load(api, kept)["status"], api("GET", kept)["records"]) == ("previewed", 153)


def test_reading_changes_nothing_and_writing_needs_an_admins_leave(api, crm, connection, kept):
    fields = {"connection": str(connection.pk), "table": "people"}
    query = "WITH one AS (SELECT 1) DELETE FROM people RETURNING *"
    assert "can't be read" in api("PUT", f"{kept}/sources/x/database", fields | {"table": query}, expect=422)
    assert "left alone" in api("PUT", f"{kept}/write-back", fields, expect=422)
    connection.allows_writing = False
    connection.save()
    assert "reading only" in api("PUT", f"{kept}/write-back", fields | {"table": "ids"}, expect=422)
    assert crm.sql("SELECT count(*) FROM people") == [(153,)]


@pytest.mark.parametrize("crm", ["sqlite"], indirect=True)
def test_deleting_the_list_drops_its_waiting_write(api, connection, kept):
    api("PUT", f"{kept}/write-back?wait=0", {"connection": str(connection.pk), "table": "ids"})
    assert Task.objects.exists()
    api("DELETE", kept, expect=204)
    assert not Task.objects.exists()


@pytest.mark.parametrize(
    ("now", "expected"),
    [("2027-03-27 02:00", "2027-03-27 02:30"), ("2027-03-27 02:30", "2027-03-28 01:30")],
)
def test_the_night_is_that_of_the_servers_time_zone(settings, monkeypatch, now, expected):
    settings.TIME_ZONE = "Europe/Berlin"  # Its clocks go forward in the night to 28 March.
    monkeypatch.setattr(timezone, "now", lambda: datetime.fromisoformat(now).replace(tzinfo=UTC))
    assert f"{schedule.next_night().astimezone(UTC):%Y-%m-%d %H:%M}" == expected
