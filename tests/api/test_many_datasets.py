"""One job on three datasets, and a request that is sent twice."""

import csv
import io

import pytest

from datasets.models import Dataset
from jobs.models import Job
from recordlinkage_site.accounts.models import Submission

LISTS = [
    "id,given,surname,phone\n1,Anna,Meyer,5550101\n2,Rudolf,Kowalczyk,7719283\n",
    "id,given,surname,phone\n1,Thandiwe,Okonkwo,9081726\n2,Anna,Meyer,5550101\n",
    "id,given,surname\n1,Zoe,Fitzgerald\n2,Rudolf,Kowalczyk\n3,Anna,Meyer\n",
]
SPEC = {"method": "tolerance", "id_a": "id", "level": 1, "columns": ["given", "surname"]}


@pytest.fixture
def three(api):
    return [api.upload(text, f"{number}.csv")["id"] for number, text in enumerate(LISTS)]


@pytest.mark.full
def test_three_datasets_are_linked_reviewed_and_deleted_as_one_job(api, three):
    made = api("POST", "jobs", {"datasets": three, "spec": SPEC})
    assert (made["datasets"], made["dataset_a"], made["dataset_b"]) == (three, *three[:2])
    job = f"jobs/{made['id']}"
    assert api("POST", f"{job}/run?wait=60")["result"]["counts"]["entities"] == 4
    largest = api("GET", f"{job}/entities")["items"][0]
    assert [(row["source"], row["id"]) for row in largest["rows"]] == [("a", "1"), ("b", "2"), ("c", "3")]
    assert [row["row"] for row in api("GET", f"{job}/rows?q=1&source=c")] == [4]

    api("POST", f"{job}/split", {"rows": [{"source": "c", "id": "3"}]})
    unmatched = csv.DictReader(io.StringIO(api("GET", f"{job}/files/unmatched_c.csv").decode()))
    assert [row["given"] for row in unmatched] == ["Zoe", "Anna"]

    assert "also deletes" in api("DELETE", f"datasets/{three[2]}", expect=409)
    api("DELETE", f"datasets/{three[2]}?with_dependents=true", expect=204)
    assert api("GET", "jobs") == []


def test_the_two_ways_to_name_datasets_leave_no_gap_and_are_not_mixed(api, three):
    assert "either" in api("POST", "jobs", {"datasets": three, "dataset_a": three[0]}, expect=422)
    assert "dataset_a" in api("POST", "jobs", {"datasets": []}, expect=422)
    job = f"jobs/{api('POST', 'jobs', {'datasets': three, 'spec': SPEC})['id']}"
    assert "further datasets" in api("PATCH", job, {"dataset_b": None}, expect=422)
    assert api("PATCH", job, {"datasets": three[1:]})["datasets"] == three[1:]


def test_a_post_with_an_idempotency_key_acts_once(api, three):
    api.client.defaults["HTTP_IDEMPOTENCY_KEY"] = "monday"
    api("POST", "jobs", {"dataset_a": three[0], "spec": {"method": "guess"}}, expect=422)
    first, again = (api("POST", "jobs", {"dataset_a": three[0]}) for _ in range(2))
    assert (first, Job.objects.count()) == (again, 1)
    assert "another request" in api("POST", "jobs", {"dataset_a": three[1]}, expect=422)
    api.client.defaults["HTTP_IDEMPOTENCY_KEY"] = "tuesday"
    assert api("POST", "jobs", {"dataset_a": three[0]})["id"] != first["id"]


def test_a_repeated_upload_is_stored_once_and_its_answer_goes_with_the_dataset(api):
    api.client.defaults["HTTP_IDEMPOTENCY_KEY"] = "upload"
    first = api.upload()
    assert (api.upload(), Dataset.objects.count()) == (first, 1)
    assert "Meyer" in Submission.objects.get().answer
    api("DELETE", f"datasets/{first['id']}", expect=204)
    assert Submission.objects.get().answer == ""
    assert "sent already" in api.upload(expect=409)


def test_an_experiment_runs_on_three_datasets(api, three):
    case = {"dataset_a": three[0], "dataset_b": three[1], "more": three[2:]}
    started = api("POST", "experiments", {"datasets": [case], "methods": ["tolerance"]})
    [line] = api("GET", f"experiments/{started['id']}?wait=60")["jobs"]
    assert (line["job"]["datasets"], line["job"]["status"]) == (three, "complete")
