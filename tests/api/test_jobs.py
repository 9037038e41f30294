import csv
import io
import re

import openpyxl
import pytest
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from core.models import Team
from datasets.models import Dataset
from jobs.models import Job
from linkwright.candidates import BLOCKERS
from linkwright.methods import METHODS
from linkwright.metrics import METRICS
from linkwright.spec import Spec
from linkwright.synth.people import generate
from linkwright.tables.write import csv_chunks
from recordlinkage_site.api import waiting
from tests.api.script import Script
from tests.paths import ROOT


def lines(content):
    return list(csv.DictReader(io.StringIO(content.decode())))


def groups(api, job):
    found = api("GET", f"{job}/entities")["items"]
    return sorted(" ".join(row["id"] for row in entity["rows"]) for entity in found)


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer lw_guess", "Basic b3duZXI6"])
def test_only_a_token_opens_the_api_and_a_session_does_not(user, header):
    client = Client(headers={"Authorization": header} if header else {})
    client.force_login(user)
    response = client.get("/api/jobs")
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_job_is_made_and_run_while_its_dataset_is_still_being_read(api, work):
    dataset = api.upload(to="datasets?wait=0")
    assert dataset["status"] == "reading"
    job = api(
        "POST", "jobs", {"name": "People", "dataset_a": dataset["id"], "spec": {"id": "id", "metric": "jaro"}}
    )
    assert "Its status is ready" in api("GET", f"jobs/{job['id']}/files/links.csv", expect=409)
    assert api("POST", f"jobs/{job['id']}/run")["status"] == "queued"
    work()
    [listed] = api("GET", "jobs/")
    assert (listed["id"], listed["status"], listed["progress"]) == (job["id"], "complete", 100)
    summary = api("GET", f"jobs/{job['id']}/files/summary.json")
    assert (summary["spec"]["method"]["name"], summary["spec"]["id_a"]) == ("tolerance", "id")
    again = api("POST", "jobs", {"dataset_a": dataset["id"], "spec": summary["spec"]})
    assert again["spec"] == summary["spec"]


def test_every_listed_file_downloads_and_csv_has_no_byte_order_mark(api, job):
    names = api("GET", job)["files"]
    assert {"links.csv", "entities.csv", "merged.csv", "stats.csv", "summary.json", "output.log"} <= set(
        names
    )
    files = {name: api("GET", f"{job}/files/{name}") for name in names}
    assert [line["id_a"] for line in lines(files["links.csv"])] == ["p1", "p3", "p5"]
    assert "links.csv" in api("GET", f"{job}/files/links.parquet", expect=404)


@pytest.mark.parametrize(("content", "cause"), [("", "empty"), ("a,b\n1,2\n3,4,5\n6,7\n", "line 3")])
def test_a_bad_file_is_refused_with_the_cause_and_not_kept(api, content, cause):
    assert re.search(f"people.csv.*{cause}", api.upload(content, expect=422))
    assert not Dataset.objects.exists()


def test_a_workbook_with_several_sheets_needs_one_named(api):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet, column in ((book.active, "name"), (book.create_sheet("Towns"), "town")):
        for cell in (column, "Bern", "Oslo"):
            sheet.append([cell, "id" if cell == column else cell[0]])
    book.save(file)
    assert "Sheet, Towns" in api.upload(file.getvalue(), "two.xlsx", expect=422)
    assert api.upload(file.getvalue(), "two.xlsx", sheet="Towns")["columns"] == ["town", "id"]


@pytest.mark.parametrize(
    ("spec", "status", "cause"),
    [
        ('{"method": "magic"}', 422, "no method 'magic'"),
        ('{"metric": "jaro", "threshold": 7}', 422, "threshold must be at most 1"),
        ('{"treshold": 1}', 422, "no setting 'treshold'"),
        ('{"columns": ["age"]}', 422, "no column 'age'"),
        ('{"id_a": "city"}', 422, "Bern"),
        ('{"kind": "merge"}', 422, "takes two files"),
        ('{"level": 2}', 422, "spec.level"),
        ('{"id_a": "a\\u0000"}', 400, "NUL"),
        ('{"id_a": "\\ud800"}', 400, "not valid JSON"),
        ('{"threshold": 1' + "0" * 400 + "}", 400, "too large"),
        ('{"penalty": 1e999}', 400, "too large"),
        ("[" * 5000, 400, "not valid JSON"),
        ('"' + "x" * 3_000_000 + '"', 413, "bytes"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_spec_is_refused_with_the_cause(api, spec, status, cause):
    assert cause in api(
        "POST", "jobs", f'{{"dataset_a": "{api.upload()["id"]}", "spec": {spec}}}', expect=status
    )
    assert not Job.objects.exists()


def test_a_misspelt_field_is_refused_and_a_form_is_taken(api):
    dataset = api.upload()["id"]
    assert api("POST", "jobs", {"dataset_a": dataset, "datasetb": dataset}, expect=422).startswith(
        "datasetb:"
    )
    made = api.client.post(
        "/api/jobs", {"name": "007", "dataset_a": dataset, "spec": '{"id_a": "id"}'}
    ).json()
    assert (made["name"], made["spec"]["id_a"]) == ("007", "id")


def test_a_copy_can_be_changed_run_cancelled_and_deleted(api, job):
    assert "Copy the job" in api("PATCH", job, {"spec": {"metric": "jaro"}}, expect=422)
    copy = f"jobs/{api('POST', f'{job}/copy')['id']}"
    changed = api("PATCH", copy, {"name": "Jaro", "spec": {"metric": "jaro"}})
    assert (changed["name"], changed["spec"]["metric"]["name"]) == ("Jaro", "jaro")
    api("POST", f"{copy}/run")
    assert api("POST", f"{copy}/cancel")["status"] == "cancelled"
    assert [each["name"] for each in api("GET", "jobs?status=cancelled")] == ["Jaro"]
    api("DELETE", copy, expect=204)
    api("GET", copy, expect=404)


def test_the_level_and_merge_rules_change_the_next_download(api, job):
    changes = {"level": 1, "merge_rules": {"given": "keep-all"}}
    assert api("PATCH", f"{job}/result?wait=0", changes)["updating"]
    assert lines(api("GET", f"{job}/files/merged.csv"))[0]["given"].count("An") == 2
    assert groups(api, job) == ["p1 p2", "p3 p4"]
    assert "age" in api("PATCH", f"{job}/result", {"merge_rules": {"age": "longest"}}, expect=422)


def test_decisions_splits_and_joins_hold_and_can_be_undone_and_moved(api, job):
    twin = f"jobs/{api('POST', f'{job}/copy')['id']}"
    [p5] = api("GET", f"{job}/rows?q=p5")
    api("POST", f"{job}/decisions", {"a": p5["row"], "b": {"id": "p6"}, "verdict": "different"})
    api("POST", f"{job}/split", {"rows": [{"id": "p1"}]})
    api("POST", f"{job}/join", {"a": {"id": "p7"}, "b": {"id": "p3"}})
    assert groups(api, job) == ["p3 p4 p7"]
    api("POST", f"{job}/decisions/undo")
    assert groups(api, job) == ["p3 p4"]
    assert {each["by"] for each in api("GET", f"{job}/decisions")["items"]} == {"owner"}
    assert "no row with the id 'Meyer'" in api(
        "POST", f"{job}/split", {"rows": [{"id": "Meyer"}]}, expect=422
    )

    exported = api("GET", f"{job}/files/decisions.csv")
    assert api.upload(exported, to=f"{twin}/decisions/import") == {"decisions": 2}
    api("POST", f"{twin}/run")
    assert groups(api, twin) == ["p3 p4"]


@pytest.mark.full
def test_an_automatic_job_is_explained_checked_costed_and_refitted(api):
    dataset = api.upload(b"".join(csv_chunks(generate(200, seed=4).table.cells)))
    job = f"jobs/{api('POST', 'jobs', {'dataset_a': dataset['id']})['id']}"
    api("POST", f"{job}/run")
    [best] = api("GET", f"{job}/pairs?limit=1")["items"]
    why = api("GET", f"{job}/pairs/{best['b']['row']}/{best['a']['row']}")
    assert why["same_entity"]
    assert sum(step["weight"] for step in why["explanation"]["evidence"]) > 0

    [drawn] = api("POST", f"{job}/review?pile=sample&count=1")["pairs"]
    assert drawn["score"] is None
    for pair, reason in ((drawn, "sample"), (api("GET", f"{job}/pairs?offset=9")["items"][0], "chosen")):
        rows = {side: pair[side]["row"] for side in "ab"}
        api("POST", f"{job}/decisions", rows | {"verdict": "same", "reason": reason})
    result = api("PATCH", f"{job}/result", {"costs": {"wrong_link": 10, "missed_link": 5, "review": 1}})[
        "result"
    ]
    assert (result["level"], result["review_from"]) == pytest.approx((0.9, 0.2))
    assert result["checked"]["answered"] == 1
    assert api("POST", f"{job}/learn")["spec"]["learn"]


def test_deleting_a_dataset_names_what_goes_with_it_first(api, job):
    dataset = f"datasets/{api('GET', job)['dataset_a']}"
    saved = api("POST", f"{job}/datasets", {"name": "Clean"})
    assert api("GET", f"datasets/{saved['id']}/rows?q=okonkwo")["items"][0]["given"] == "Thandiwe"
    assert "the job “People”, the dataset “Clean”" in api("DELETE", dataset, expect=409)
    api("DELETE", f"{dataset}?with_dependents=true", expect=204)
    assert api("GET", "jobs") == api("GET", "datasets") == []


def test_sharing_gives_a_role_and_takes_it_away(api, job, django_user_model):
    colleague = django_user_model.objects.create_user("colleague")
    Team.objects.create(name="Audit").members.add(colleague)
    other = Script(colleague)
    assert api("GET", "teams") == [{"name": "Audit", "members": ["colleague"]}]
    assert api("POST", f"{job}/shares", {"team": "audit", "role": "viewer"}) == [
        {"team": "Audit", "role": "viewer"}
    ]
    other("GET", f"{job}/files/links.csv")
    assert "editor" in other("POST", f"{job}/run", expect=403)
    assert api("GET", "audit?action=download")["items"][0]["who"] == "colleague"
    assert api("POST", f"{job}/shares", {"team": "Audit", "role": None}) == []
    other("GET", job, expect=404)


def test_methods_describe_themselves_and_a_metric_can_be_tried(api):
    jaro = next(each for each in api("GET", "methods")["metrics"] if each["name"] == "jaro")
    assert {"name": "threshold", "type": "float", "default": 0.85}.items() <= jaro["parameters"][0].items()
    tried = api("POST", "methods/try", {"metric": "jaro", "a": "Stasha", "b": "Satsha"})
    assert (tried["similarity"], tried["agrees"]) == (pytest.approx(17 / 18), True)


def test_requests_stop_waiting_before_they_take_every_thread(api, monkeypatch):
    monkeypatch.setattr(waiting, "_waiters", waiting.threading.Semaphore(0))
    assert api.upload()["status"] == "reading"


def test_the_docs_list_every_operation(client):
    docs = (ROOT / "docs/reference/api.md").read_text()
    paths = client.get("/api/openapi.json").json()["paths"]
    served = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    listed = set(re.findall(r"`([A-Z]+ /api/\S+)`", docs))
    # The table of requests about a list leaves out the start of their addresses.
    for cell in re.findall(r"(?m)^\| (`[A-Z]+.*?) \|", (ROOT / "docs/reference/api-lists.md").read_text()):
        for method, path in re.findall(r"`([A-Z]+) ?(\S*?)`", cell):
            listed.add(f"{method} {path if path.startswith('/api') else '/api/lists/{id}' + path}")
    assert listed == served


_AWKWARD = (
    st.none() | st.booleans() | st.sampled_from([0, -1, 0.5, 1e308, 2**63 - 1, "", "given", "jaro", "é:=+"])
)
_CHOICES = st.sampled_from([*METHODS, *METRICS, *BLOCKERS]).flatmap(
    lambda declared: st.fixed_dictionaries(
        {
            "name": st.just(declared.name),
            "parameters": st.fixed_dictionaries({}, optional={p.name: _AWKWARD for p in declared.parameters}),
        }
    )
)
_SETTINGS = st.recursive(
    _AWKWARD | _CHOICES,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["a", "b", "kind", "metric", "given", "rule", "learned"]), inner, max_size=2
        )
    ),
    max_leaves=3,
)


def test_no_spec_for_a_real_dataset_meets_a_server_error(api):
    """Requests made from the schema name no real dataset, so they end before their spec is looked at."""
    dataset, statuses = api.upload()["id"], set()

    @settings(max_examples=150, derandomize=True, deadline=None, database=None)
    @given(st.dictionaries(st.sampled_from([*Spec.model_fields, "id", "threshold"]), _SETTINGS, max_size=2))
    def send(spec):
        body = {"dataset_a": dataset, "spec": spec}
        statuses.add(api.client.post("/api/jobs", body, "application/json").status_code)

    send()
    assert statuses == {200, 422}
