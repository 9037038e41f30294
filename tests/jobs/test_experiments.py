import pytest

from jobs.experiments.cases import cases_for
from jobs.experiments.ranges import values_of
from jobs.models import Experiment, Job
from jobs.services import commands
from linkwright.declarations import Parameter
from linkwright.errors import InputError
from linkwright.spec import Spec

SHARE, COUNT = Parameter("share", float, 0.5, "", 0, 1), Parameter("count", int, 2, "", 0)


@pytest.mark.parametrize(
    ("parameter", "written", "values"),
    [
        (SHARE, "0.7 to 0.9 by 0.1", [0.7, 0.8, 0.9]),
        (SHARE, ".8,.9; 0.80 1", [0.8, 0.9, 1]),
        (SHARE, "0.80,0.9", [0.8, 0.9]),
        (SHARE, " ", [0.5]),
        (COUNT, "1-3, 10", [1, 2, 3, 10]),
        (Parameter("padding", bool, False, ""), "off, on", [False, True]),
        (Parameter("keys", str, None, ""), "city, phone", ["city, phone"]),
    ],
)
def test_a_parameter_takes_lists_and_ranges(parameter, written, values):
    assert values_of(parameter, written) == values


@pytest.mark.parametrize(
    ("parameter", "written", "cause"),
    [
        (SHARE, "0,8", "with a point"),
        (SHARE, "0.1 to 0.9", "a step"),
        (SHARE, "0.5 to 2 by 0.5", "at most 1"),
        (COUNT, "3 to 1", "lower value"),
        (COUNT, "1 to 3 by 0", "above 0"),
        (COUNT, "1 to 999999999999", "limit is 100"),
    ],
)
def test_a_bad_range_is_refused_with_its_cause(parameter, written, cause):
    with pytest.raises(InputError, match=cause):
        values_of(parameter, written)


@pytest.fixture
def design(user, people_of):
    people_of(rows=80, rows_b=60, share=0.5)
    case = cases_for(user)[0]
    ticked = {"method-tolerance": "on", "metric-edit": "on", "metric-edit-threshold": "0, 2"}
    return {"name": "Trial", "cases": [case.key], **ticked}


@pytest.fixture
def finished(client, design, work):
    address = client.post("/experiments/new/", design).url
    work()
    return address


def test_each_combination_becomes_one_queued_job(client, design):
    more = {"method-auto": "on", "metric-soundex": "on", "way-keys": "on", "way-full": "on"}
    hidden = {"metric-jaro-threshold": "nonsense"}
    assert "8 jobs" in client.post("/experiments/new/", design | more, headers={"HX-Request": "true"}).text
    assert not Job.objects.exists()
    client.post("/experiments/new/", design | more | hidden)
    jobs = Experiment.objects.get().jobs.all()
    assert len({job.spec.model_dump_json() for job in jobs}) == len({job.name for job in jobs}) == 8
    assert {(job.status, job.truth.name) for job in jobs} == {("queued", "People: truth")}


def test_past_the_limit_nothing_is_queued(client, design):
    many = {"metric-jaro": "on", "metric-jaro-threshold": "0 to 0.99 by 0.01"}
    assert "the limit is 100" in client.post("/experiments/new/", design | many).text
    assert not Experiment.objects.exists()


def test_the_table_sorts_and_follows_the_stakes_without_changing_a_job(client, finished):
    def lines(**query):
        return [line for line, _ in client.get(finished, query).context["lines"]]

    assert (
        [line.figures["best_f1"] for line in lines(sort="-best_f1")]
        == [line.figures["best_f1"] for line in lines(sort="best_f1")][::-1]
        == sorted((max(job.summary["stats"]["f1"]) for job in Job.objects.all()), reverse=True)
    )
    for line in lines(penalty=7, reward=2):
        stats = line.job.summary["stats"]
        earned = [
            2 * tp - 7 * fp for tp, fp in zip(stats["true_positives"], stats["false_positives"], strict=True)
        ]
        assert line.figures["profit"] == max(earned) == earned[stats["level"].index(line.figures["level"])]
        assert (line.job.spec.penalty, line.job.revision) == (1, 0)
    assert client.get(finished, {"penalty": "-1", "sort": "?", "case": "9"}).context["stakes"].errors


def test_a_method_that_trained_on_the_truth_is_marked_and_not_ranked_by_profit(client, design, work):
    address = client.post(
        "/experiments/new/", design | {"method-tree": "on", "metric-edit-threshold": "2"}
    ).url
    work()
    page = client.get(address)
    assert [(line.job.spec.method.name, line.is_held_out) for line, _ in page.context["lines"]] == [
        ("tolerance", False),
        ("tree", True),
    ]
    assert page.context["best"].job.spec.method.name == "tolerance"


def test_two_jobs_show_the_pairs_that_only_one_links(client, user, dataset_of, work):
    people, truth = dataset_of(), dataset_of("id_a,id_b\np1,p2\np3,p4\n", "truth.csv", "truth")
    spec = Spec(method="tolerance", id_a="id")
    jobs = [
        commands.create(user, "<i>Job</i>", spec.replace(level=at), people, truth=truth) for at in (1, 0.75)
    ]
    jobs.append(commands.create(user, "Elsewhere", spec, dataset_of()))
    for job in jobs:
        commands.run(user, job)
    work()
    ids = [job.pk for job in jobs]
    page = client.get("/experiments/disagreement/", {"jobs": ids[:2]})
    assert [(pair.left.id, pair.right.id, right) for pair, right in page.context["pairs"]] == [
        ("p5", "p6", False)
    ]
    assert page.context["found"].shared == 2
    assert "different datasets" in client.get("/experiments/disagreement/", {"jobs": ids[1:]}).text
    compared = client.get("/experiments/compare/", {"jobs": ids})
    names = [trace["name"] for trace in compared.context["charts"][0].figures[0]["data"]]
    assert names == ["&lt;i&gt;Job&lt;/i&gt; (1)", "&lt;i&gt;Job&lt;/i&gt; (2)"]
    assert "No known matches" in compared.text


def test_cancelling_stops_the_rest_and_deleting_takes_the_jobs(client, design):
    address = client.post("/experiments/new/", design).url
    assert "Cancelled" in client.post(f"{address}cancel/", follow=True).text
    assert {job.status for job in Job.objects.all()} == {"cancelled"}
    client.post(f"{address}delete/")
    assert not Job.objects.exists()
