import pytest

from core.models import AuditEvent, Role
from datasets.services import store
from jobs.services import commands, decisions, outputs, updates
from linkwright.errors import InputError
from linkwright.spec import Spec

SUPPORTERS = """id,first name,surname,address,postcode,email,gift,opt out
1,Arthur,Martin,83 Hopkins Street,N4 2WA,arthur@example.org,£10.00,N
2,Arthur,Martin,83 Hopkins St,N4 2WA,arthur@example.org,"£1,250.00",N
3,Eleanor,Martin,83 Hopkins Street,N4 2WA,eleanor@example.org,,N
4,Cyril,Dunn,9 Hill Street,BA1 1AA,cyril@example.org,£5.00,N
5,Diana,Marsh,4 Elm Close,YO1 7HH,di@example.org,,Y
"""
DEAD = "name,address,postcode,reason\nCyril Dunn,9 Hill St,BA1 1AA,deceased\n"


@pytest.fixture
def job(finished, dataset_of):
    return finished(Spec(id_a="id"), dataset_of(SUPPORTERS))


def salutations(table, job):
    return [row["salutation"] for row in table(job, "mailing")]


def test_extra_tables_are_made_only_when_asked_for(client, job, table):
    assert not {"mailing", "households", "merge_plan", "original_a"} & job.summary["tables"].keys()
    for page in ("mailing", "mailing", "originals"):
        client.post(f"/jobs/{job.pk}/{page}/")
    client.post(f"/jobs/{job.pk}/merge-plan/", {"survivor": "max:gift"})
    assert salutations(table, job) == ["Arthur and Eleanor Martin", "Cyril Dunn"]
    assert job.spec.outputs == ("households", "mailing", "originals", "merge_plan")
    assert [(row["keep_id"], row["merge_id"]) for row in table(job, "merge_plan")] == [("2", "1")]
    assert list(table(job, "original_a")[0])[-2:] == ["opt out", "entity_id"]
    assert "opt out: Y" in client.get(f"/jobs/{job.pk}/mailing/?table=not_mailed").text
    assert "no column seems to name any" in client.post(f"/jobs/{job.pk}/related/", follow=True).text


@pytest.mark.full
def test_a_suppression_list_lasts_through_copies_and_updates(client, user, job, table, dataset_of, work):
    outputs.ask_for(user, job, ["mailing"])
    dead = dataset_of(DEAD)
    client.post(f"/jobs/{job.pk}/suppression/", {"dataset": dead.pk})
    assert [row["list_reason"] for row in table(job, "suppressed")] == ["deceased"]
    header = SUPPORTERS.partition("\n")[0]
    new = dataset_of(f"{header}\n6,Flo,Hart,1 Oak Lane,M1 2BB,flo@example.org,,N\n")
    for later in (commands.copy(user, job), updates.update_with(user, job, new)):
        commands.run(user, later)
        assert "Cyril Dunn" not in salutations(table, later)
        assert "Arthur and Eleanor Martin" in salutations(table, later)
    client.post(f"/jobs/{job.pk}/suppression/", {"remove": dead.pk})
    assert "Cyril Dunn" in salutations(table, job)


def test_deleting_a_suppression_list_takes_the_mailing_file_with_it(user, job, dataset_of, work):
    dead = dataset_of(DEAD)
    outputs.ask_for(user, job, ["mailing"])
    outputs.suppress_too(user, job, dead)
    work()
    store.delete(user, dead)
    work()
    job.refresh_from_db()
    assert not job.is_stale
    assert not {"mailing", "suppressed"} & job.summary["tables"].keys()


def test_the_wrong_file_is_refused_as_a_suppression_list(user, job, dataset_of):
    for dataset, message in [(job.sources[0], "own files"), (dataset_of("size\n4\n5\n"), "can't serve")]:
        with pytest.raises(InputError, match=message):
            outputs.suppress_too(user, job, dataset)
    assert not job.suppression_lists.exists()


def send_row(client, job, row, changes, **more):
    address = f"/jobs/{job.pk}/merged/edit/{row}/"
    fields = {}
    for field, _ in client.get(address).context["lines"]:
        fields[field.html_initial_name] = field.initial
        fields[field.name] = changes.get(field.label, field.initial)
    return client.post(address, fields | more, follow=True)


def test_an_edited_cell_stays_until_it_is_taken_back(client, user, job, table, dataset_of):
    send_row(client, job, 1, {"first name": "=Art"})
    assert job.edits.count() == 1
    commands.revise(user, job, merge_rules={"first name": "longest", "gift": "sum"})
    first = table(job, "merged")[0]
    assert (first["first name"].lstrip("'"), first["gift"]) == ("=Art", "1260.00")
    assert "edited by hand" in client.get(f"/jobs/{job.pk}/entities/0/").text
    assert not AuditEvent.objects.filter(detail__contains="Art").exists()

    update = updates.update_with(user, job, dataset_of("\n".join(SUPPORTERS.splitlines()[:2])))
    commands.run(user, update)
    assert table(update, "merged")[0]["first name"] == first["first name"]
    send_row(client, job, 0, {}, **{"take-back": "cell-1"})
    assert table(job, "merged")[0]["first name"] == "Arthur"


def test_no_edit_lifts_an_opt_out(client, job):
    assert "which no edit lifts" in send_row(client, job, 4, {"opt out": "N", "surname": "Wood"}).text
    assert not job.edits.exists()


def test_a_viewer_sees_the_pages_without_their_buttons(job, shared_with):
    viewer = shared_with(job, Role.VIEWER)
    for page in ("mailing", "suppression", "merge-plan", "merged/edit/0"):
        shown = viewer.get(f"/jobs/{job.pk}/{page}/")
        assert shown.status_code == 200
        assert not any(f'id="{button}"' in shown.text for button in ("make", "suppress", "save-edits"))


def test_a_script_asks_for_outputs_suppresses_and_edits(api):
    dataset, dead = api.upload(SUPPORTERS)["id"], api.upload(DEAD, "dead.csv")["id"]
    spec = {"id": "id", "outputs": ["mailing"]}
    job = "jobs/" + api("POST", "jobs", {"dataset_a": dataset, "spec": spec})["id"]
    api("PUT", f"{job}/suppression", {"datasets": [dead]})
    api("POST", f"{job}/run")
    assert api("GET", f"{job}/suppression") == {"datasets": [dead]}
    entity = api("GET", f"{job}/entities")["items"][0]["entity_id"]
    api("POST", f"{job}/edits", {"entity_id": entity, "values": {"First Name": "Art"}})
    assert [row["salutation"] for row in api("GET", f"{job}/files/mailing.json")] == [
        "Art and Eleanor Martin"
    ]
    api("PATCH", f"{job}/result", {"outputs": ["merge_plan"], "survivor": "last"})
    assert [row["keep_id"] for row in api("GET", f"{job}/files/merge_plan.json")] == ["2"]
    api("POST", f"{job}/edits", {"entity_id": entity[:-1], "values": {}}, expect=404)
    assert "no column 'x'" in api("PATCH", f"{job}/result", {"survivor": "max:x"}, expect=422)


def test_ranking_the_files_changes_the_columns_that_have_no_rule(client, finished, dataset_of, table):
    other = SUPPORTERS.replace("£5.00", "£7.00")
    job = finished(Spec(id_a="id"), dataset_of(SUPPORTERS), dataset_of(other))
    address = f"/jobs/{job.pk}/merged/rules/"
    for first, gift in [("b", "£7.00"), ("a", "£5.00")]:
        form = client.get(address).context["form"]
        shown = {field.name: field.initial for field in form if field.initial}
        client.post(address, shown | {"rank-0": first})
        assert [row["gift"] for row in table(job, "merged") if row["surname"] == "Dunn"] == [gift]
        assert job.spec.merge_rules == {}


def test_a_decision_shows_at_once_beside_edits_and_suppression(client, user, job, dataset_of, work, table):
    outputs.suppress_too(user, job, dataset_of(DEAD))
    send_row(client, job, 0, {"first name": "Arty"})
    work()
    job.refresh_from_db()
    decisions.join(user, job, 0, 3)
    assert "Arty" in client.get(f"/jobs/{job.pk}/merged/").text
    first = table(job, "merged")[0]
    assert (first["first name"], first["suppressed"]) == ("Arty", "Same name and address")
