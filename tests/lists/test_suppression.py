import json

import pytest

from datasets.services import store
from jobs.services import outputs
from lists.services import commands
from lists.services.stores import store_of
from tests.lists.supporters import dataset, finished_job, rows


def table(client, kept, name):
    return json.loads(client.get(f"/lists/{kept.pk}/files/{name}.json").getvalue())


@pytest.mark.full
def test_a_kept_job_goes_on_suppressing_until_someone_says_otherwise(client, user, work):
    job, dead = finished_job(user, work), dataset(user, work, rows()[:1], "Dead")
    outputs.suppress_too(user, job, dead)
    work()
    kept = commands.keep(user, job, sources=["crm"])
    work()
    kept.refresh_from_db()
    entity = store_of(kept).record("crm", rows()[0]["id"]).entity_id

    def is_mailed():
        return any(entity in line["entity_ids"] for line in table(client, kept, "mailing"))

    assert not is_mailed()
    assert entity in [line["entity_id"] for line in table(client, kept, "suppressed")]
    marks = {line["entity_id"]: line["suppressed"] for line in table(client, kept, "merged")}
    assert marks[entity]
    assert not all(marks.values())
    page = f"/lists/{kept.pk}/suppression/"
    client.post(page, {"remove": dead.pk})
    assert is_mailed()
    client.post(f"{page}?dataset={dead.pk}")
    assert not is_mailed()

    store.delete(user, dead)
    assert "was deleted" in client.get(f"/lists/{kept.pk}/files/mailing.csv", follow=True).text
    assert "suppressed" not in table(client, kept, "merged")[0]
    assert "A dataset that was deleted" in client.get(page).text
    client.post(page, {"remove": "deleted"})
    assert is_mailed()


def test_a_script_suppresses_and_chooses_survivors(api, client, user, work, kept):
    dead = str(dataset(user, work, rows()[:1], "Dead").pk)
    assert api("PUT", f"lists/{kept.pk}/suppression", {"datasets": [dead]}) == {"datasets": [dead]}
    assert api("GET", f"lists/{kept.pk}/files/suppressed.json")
    api("PATCH", f"lists/{kept.pk}/settings", {"survivor": "first"})
    first = {line["keep_id"] for line in api("GET", f"lists/{kept.pk}/files/merge_plan.json")}
    client.post(f"/lists/{kept.pk}/settings/", {"form": "merging", "survivor": "last"})
    work()
    assert first.isdisjoint(line["keep_id"] for line in table(client, kept, "merge_plan"))
