"""Which truth an experiment or an API job is measured by, and what a new experiment has ticked."""

import pytest

from datasets.services import store
from datasets.services.derive import make_copies
from datasets.services.recipes import Mutation
from jobs.experiments.cases import cases_for
from jobs.models import Experiment, Job
from tests.examples import PEOPLE

OTHERS = PEOPLE.replace("\np", "\nq")


@pytest.fixture
def attach(user, dataset_of):
    def to(pairs, *datasets):
        truth = dataset_of(f"id_a,id_b\n{pairs}\n", "truth.csv", "truth")
        for dataset in datasets:
            store.attach_truth(user, dataset, truth)
        return truth

    return to


def ticked(client):
    form = client.get("/experiments/new/").context["form"]
    methods = {option.declared.name for section in form.methods for option in section if option.tick.value()}
    return [case.sources for case in form.offered if case.key in form.ticked_cases], methods


def test_the_truth_decides_which_of_two_uploads_is_a(client, user, dataset_of, attach):
    b, a = dataset_of(OTHERS, "b.csv"), dataset_of(PEOPLE, "a.csv")
    attach("p1,q1\np7,q7", a, b)
    assert [case.sources for case in cases_for(user) if case.truth] == [(a, b)]
    assert ticked(client) == ([(a, b)], {"auto", "tolerance"})


def test_a_truth_that_fits_either_way_round_is_offered_both_ways_and_not_ticked(
    client, user, dataset_of, attach
):
    a, b = dataset_of(PEOPLE, "a.csv"), dataset_of(PEOPLE, "b.csv")
    attach("p1,p2", a, b)
    assert [case.sources for case in cases_for(user) if len(case.sources) == 2] == [(a, b), (b, a)]
    assert ticked(client)[0] == []


def test_a_dataset_whose_truth_names_another_files_rows_is_not_ticked(client, dataset_of, attach):
    attach("p1,q1", dataset_of())
    assert ticked(client)[0] == []


def test_a_method_that_cannot_run_is_not_ticked_and_is_refused_with_the_cause(
    client, user, dataset_of, attach
):
    a = dataset_of()
    b = dataset_of(OTHERS.replace("given,surname,city,phone", "first name,last name,town,telephone"), "b.csv")
    attach("p1,q1", a, b)
    assert ticked(client) == ([(a, b)], {"auto"})
    form = {"name": "Trial", "cases": [cases_for(user)[0].key], "method-tolerance": "on", "metric-edit": "on"}
    assert "no column name in common" in client.post("/experiments/new/", form).text
    assert not Experiment.objects.exists()


def test_an_experiment_does_not_score_the_duplicates_of_a_mutated_upload(client, user, dataset_of, work):
    make_copies(user, "Copies", dataset_of(), Mutation(groups=["7:0:1"]))
    work()
    form = {"name": "Trial", "cases": [cases_for(user)[0].key], "method-tolerance": "on", "metric-edit": "on"}
    address = client.post("/experiments/new/", form).url
    work()
    [(line, _)] = client.get(address).context["lines"]
    assert (line.figures["f1"], line.figures["best_f1"], line.is_held_out) == (1, 1, False)
    assert "4 links are not scored" in client.get(f"/jobs/{line.job.pk}/").text


@pytest.mark.parametrize(
    ("pairs", "sent", "measured"),
    [
        ("p1,p2", {}, True),
        ("p1,p2", {"spec": {"id": "id"}}, True),
        ("p1,p2", {"truth": None}, False),
        ("p1,p2", {"spec": {"truth_column": "surname"}}, False),
        ("p1,q1", {}, False),
    ],
)
@pytest.mark.full
def test_an_api_job_takes_the_attached_truth_that_fits_it(api, dataset_of, attach, pairs, sent, measured):
    people = dataset_of()
    truth = attach(pairs, people)
    made = api("POST", "jobs", {"dataset_a": str(people.pk), **sent})
    assert made["truth"] == (str(truth.pk) if measured else None)
    changed = api("PATCH", f"jobs/{made['id']}", {"spec": {"method": "tolerance"}})
    assert changed["truth"] == made["truth"]
    result = api("POST", f"jobs/{made['id']}/run?wait=60")["result"]
    assert not measured or result["accuracy"]["links"]["recall"] is not None


def test_the_best_level_is_that_of_the_penalty_sent_with_it(client, user, dataset_of, attach, work):
    attach("p1,p2\np3,p4\np5,p6", dataset_of(PEOPLE + "p8,Thandiwe,Okonkwo,Oslo,9081726\n"))
    form = {"name": "Trial", "cases": [cases_for(user)[0].key], "method-tolerance": "on", "metric-edit": "on"}
    client.post("/experiments/new/", form)
    work()
    job = Job.objects.get()
    for penalty, level in ((0.1, 0.75), (9, 1)):
        client.post(f"/jobs/{job.pk}/best-level/", {"way": "per_link", "reward": 1, "penalty": penalty})
        work()
        job.refresh_from_db()
        assert (job.spec.penalty, job.summary["level"]) == (penalty, level)
