import pytest

from core.models import Team
from datasets.models import Dataset
from jobs.models import Job
from tests.api.script import Script
from worker.models import Worker


@pytest.mark.full
def test_people_are_invented_mutated_and_compared_in_an_experiment(api):
    [people] = api("POST", "datasets/people", {"rows": 80, "share": 0})
    copies = api("POST", f"datasets/{people['id']}/mutate", {"groups": ["40:6:1"], "exclude": ["sex"]})
    assert (people["rows"], copies["rows"], copies["name"]) == (80, 40, "Invented people (test copies)")
    design = {
        "datasets": [{"dataset_a": people["id"], "dataset_b": copies["id"]}],
        "methods": [{"name": "tolerance"}],
        "metrics": ["exact", *({"name": "jaro", "parameters": {"threshold": each}} for each in (0.8, 0.9))],
    }
    started = api("POST", "experiments", design)
    assert started["active"] == 3
    address = f"experiments/{started['id']}"
    lines = api("GET", f"{address}?wait=60&reward=2")["jobs"]
    exact, jaro = (line["figures"] for line in lines[:2])
    assert exact["best_f1"] < jaro["best_f1"]
    assert 40 < jaro["profit"] <= 80

    ids = [line["job"]["id"] for line in lines]
    assert api("GET", f"jobs/compare?jobs={ids[1]}&jobs={ids[0]}&reward=2") == [lines[1], lines[0]]
    assert [each["id"] for each in api("GET", "experiments")] == [started["id"]]
    api("DELETE", address, expect=204)
    assert api("GET", "jobs") == []


def test_two_jobs_show_the_pairs_that_only_one_links(api, job):
    strict = api("POST", f"{job}/copy")["id"]
    api("POST", f"jobs/{strict}/run?wait=60")
    api("PATCH", f"jobs/{strict}/result", {"level": 1})
    [pair] = api("GET", f"{job}/disagreement?job={strict}")["items"]
    assert (pair["a"]["id"], pair["b"]["id"]) == ("p5", "p6")


def test_the_mutation_study_is_queued_and_cancelled(api):
    started = api("POST", "experiments/study", {"people": 200})
    assert started["active"] == 20
    assert api("POST", f"experiments/{started['id']}/cancel")["active"] == 0


def test_a_prepared_dataset_has_its_steps_taken(api):
    steps = [{"action": "rename", "column": "given", "name": "first"}, {"action": "remove", "column": "id"}]
    source = api.upload()
    prepared = api("POST", f"datasets/{source['id']}/prepare", {"steps": steps})
    assert prepared["columns"] == ["first", *source["columns"][2:]]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("datasets/people", {"rows": 10, "share": 1}, "0.9"),
        ("datasets/ID/mutate", {"groups": ["1:1"]}, "rows:mutations:copies"),
        ("datasets/ID/mutate", {"groups": ["1:1:1"], "exclude": ["age"]}, "no column 'age'"),
        ("datasets/ID/prepare", {"steps": [{"action": "remove", "column": "age"}]}, "no column 'age'"),
        ("experiments", {"methods": ["magic"]}, "no method 'magic'"),
        ("experiments", {"methods": ["tolerance"], "metrics": ["magic"]}, "no metric 'magic'"),
        ("experiments", {"methods": ["tolerance"] * 11, "metrics": ["edit"] * 10}, "the limit is 100"),
    ],
)
def test_a_bad_order_is_refused_with_the_cause_and_makes_nothing(api, path, body, cause):
    dataset = api.upload()["id"]
    body = body | ({"datasets": [{"dataset_a": dataset}]} if path == "experiments" else {})
    assert cause in api("POST", path.replace("ID", dataset), body, expect=422)
    assert (Dataset.objects.count(), Job.objects.count()) == (1, 0)


def test_an_experiment_uses_only_what_is_shared(api, django_user_model):
    colleague = django_user_model.objects.create_user("colleague")
    Team.objects.create(name="Audit").members.add(colleague)
    [people] = api("POST", "datasets/people", {"rows": 40})
    other, design = Script(colleague), {"datasets": [{"dataset_a": people["id"]}], "methods": ["auto"]}
    other("POST", "experiments", design, expect=404)
    api("POST", f"datasets/{people['id']}/shares", {"team": "Audit", "role": "viewer"})
    [line] = other("POST", "experiments", design)["jobs"]
    assert line["job"]["truth"] is None


def test_a_job_tells_its_columns_and_pairs_before_it_is_run(api):
    spec = {"id": "id", "metric": "jaro", "blocking": [{"name": "keys", "parameters": {"keys": "city"}}]}
    dataset = api.upload("id,name,city\n1,Ann,Bern\n2,Bo,Bern\n3,Cy,Bern\n4,Di,Oslo\n")
    job = api("POST", "jobs", {"dataset_a": dataset["id"], "spec": spec})
    told = api("GET", f"jobs/{job['id']}/workload")
    assert [column["a"] for column in told["columns"]] == [["name"], ["city"]]
    assert (told["possible_pairs"], told["counted"]) == (6, None)
    assert api("POST", f"jobs/{job['id']}/workload")["counted"]["pairs"] == 3


def test_the_queue_names_only_what_one_may_see(api, django_user_model):
    Worker.objects.create(name="one", small_only=False, threads=2)
    api.upload(to="datasets?wait=0")
    other = Script(django_user_model.objects.create_user("colleague"))
    waiting = {"step": "Reading a file", "waiting": 1, "running": 0}
    assert api("GET", "workers")["queue"] == [{"name": "people.csv", **waiting}]
    assert other("GET", "workers") == {
        "workers": [{"name": "one", "threads": 2, "small_only": False, "busy": False}],
        "queue": [{"name": None, **waiting}],
    }
