import json

import pytest

from core.models import Role, Team
from core.services.sharing import share
from datasets.models import Dataset
from datasets.services import store
from datasets.services.derive import make_copies, prepare
from datasets.services.inference import truth_for
from datasets.services.recipes import Mutation, Preparation
from jobs.experiments.cases import case_of, cases_for
from jobs.models import Job
from jobs.services import commands
from jobs.services.setup import Setup
from jobs.wizard.suggestion import with_ids
from linkwright.spec import Spec
from tests.examples import PEOPLE

PEOPLE_FORM = {"lists": "one", "name": "Made", "rows": 200, "duplicates": 25, "seed": 1}


def fresh(dataset):
    return Dataset.objects.get(pk=dataset.pk)


@pytest.fixture
def measured(user, work):
    """The recall and the number of true pairs of a job with the attached truth."""

    def run(a, b=None):
        case = case_of(*map(fresh, filter(None, [a, b])))
        job = commands.create(
            user, "Job", case.spec.replace(method="tolerance"), *case.sources, truth=case.truth
        )
        commands.run(user, job)
        work()
        job.refresh_from_db()
        assert job.is_complete, job.error
        return job.summary["accuracy"]["links"]["recall"], job.summary["stats"]["total_matches"][0]

    return run


def test_people_are_made_by_a_worker_with_a_truth_that_fits(client, work, measured):
    client.post(
        "/datasets/make/", PEOPLE_FORM | {"lists": "two", "rows_b": 100, "overlap": 40, "duplicates": ""}
    )
    a, b = (Dataset.objects.get(name=f"Made {side}") for side in "AB")
    assert not a.is_ready
    work()
    recall, matches = measured(a, b)
    assert (fresh(a).rows, fresh(b).rows, matches) == (200, 100, 40)
    assert recall > 0.8
    assert "from seed 1" in client.get(f"/datasets/{a.pk}/").text


def test_a_first_column_of_codes_is_the_id_in_mutating_experiments_and_the_wizard(
    user, dataset_of, work, measured
):
    a = dataset_of(PEOPLE.replace("id,", "mrn,", 1))
    copies = make_copies(user, "Copies", a, Mutation(groups=["5:1:1"]))
    work()
    copies = fresh(copies)
    assert copies.columns == a.columns
    in_wizard = with_ids(Setup(spec=Spec(kind="merge")).with_sources(a, copies))
    for spec in (case_of(a, copies).spec, in_wizard):
        assert (spec.id_a, spec.id_b) == ("mrn", "mrn")
    assert measured(a, copies)[1] == 5


def test_the_truth_of_two_lists_is_not_offered_for_one_or_for_the_other_order(people_of):
    a, b = people_of(rows=20, rows_b=20)
    assert [truth_for(a, b), truth_for(b, a), truth_for(a)] == [a.truth, None, None]


def test_a_job_started_from_one_of_two_lists_gets_the_other_and_their_truth(client, user, people_of, work):
    a, b = people_of(rows=20, rows_b=20)
    copies = make_copies(user, "Copies", a, Mutation(groups=["5:1:1"]))
    work()
    for start, wanted in ((a, [a, b, a.truth]), (b, [a, b, a.truth]), (copies, [a, copies, copies.truth])):
        address = f"/jobs/new/?dataset={start.pk}"
        assert client.get(address, follow=True).context["form"]["kind"].value() == "merge"
        client.post(address, {"kind": "merge"})
        assert Job.objects.first().datasets == wanted


def test_a_dataset_that_is_shared_without_its_truth_is_used_without_it(
    client, user, people_of, django_user_model
):
    [people] = people_of(rows=20)
    colleague, team = django_user_model.objects.create_user("colleague"), Team.objects.create(name="Team")
    team.members.add(user, colleague)
    share(user, people, team, Role.VIEWER)
    client.force_login(colleague)
    client.post(f"/jobs/new/?dataset={people.pk}", {"kind": "dedupe"})
    assert Job.objects.get().datasets == [people]
    assert [(*case.sources, case.truth) for case in cases_for(colleague)] == [(people, None)]


def test_too_many_people_are_refused_at_once(client):
    page = client.post("/datasets/make/", PEOPLE_FORM | {"rows": 10**9})
    assert "rows" in page.context["form"].errors
    assert not Dataset.objects.exists()


@pytest.mark.parametrize("lists", ["one", "two"])
def test_any_dataset_can_be_mutated_even_with_no_ids(client, dataset_of, work, measured, lists):
    source = dataset_of(
        "given,surname,city\nAnna,Meyer,Bern\nRudolf,Kowalczyk,Gdansk\nZoë,Fitzgerald,Limerick\n"
    )
    form = {"lists": lists, "name": "Copies", "groups": "2:1:2, 1:0:1", "seed": 0, "exclude": ["surname"]}
    client.post(f"/datasets/{source.pk}/mutate/", form)
    work()
    copies = Dataset.objects.get(name="Copies")
    assert set(store.load(copies).cells["surname"].to_pylist()) == {"Meyer", "Kowalczyk", "Fitzgerald"}
    if lists == "one":
        assert (copies.rows, measured(copies)) == (8, (1, 3 + 3 + 1))
    else:
        assert (copies.rows, measured(source, copies)) == (5, (1, 5))


def test_a_copy_also_matches_the_known_duplicates_of_its_original(user, people_of, work):
    [people] = people_of(rows=100, share=0.5)
    copies = make_copies(user, "Copies", people, Mutation(groups=["100:1:1"]))
    work()
    assert fresh(copies).truth.rows == 100 + 2 * people.truth.rows


@pytest.mark.parametrize(
    ("groups", "cause"), [("9:1:1", "has only 7"), ("3:1", "is not a group"), (",", "at least one")]
)
def test_groups_that_cannot_be_made_are_refused_on_the_page(client, dataset_of, groups, cause):
    form = {"lists": "two", "name": "Copies", "groups": groups, "seed": 0}
    assert cause in client.post(f"/datasets/{dataset_of().pk}/mutate/", form).text
    assert Dataset.objects.count() == 1


def test_preparing_previews_and_then_saves_a_new_dataset(client, dataset_of, work):
    source = dataset_of()
    step = {"action": "join", "column": "surname", "second": "given", "name": "who", "separator": ", "}
    page = client.get(f"/datasets/{source.pk}/prepare/", step, follow=True)
    assert "Fitzgerald, &lt;b&gt;Zoë" in page.text
    client.post(page.redirect_chain[-1][0], {"name": "Joined"})
    work()
    made = Dataset.objects.get(name="Joined")
    assert (made.columns, made.rows) == (["id", "who", "city", "phone"], 7)
    assert store.dependents(source) == [made]


@pytest.mark.parametrize(
    "steps", ["[", '[{"action": "burn"}]', json.dumps([{"action": "remove", "column": "age"}])]
)
def test_steps_that_cannot_be_taken_save_nothing(client, dataset_of, steps):
    page = client.post(
        f"/datasets/{dataset_of().pk}/prepare/", {"name": "New"}, query_params={"steps": steps}
    )
    assert page.context["problem"]
    assert Dataset.objects.count() == 1


def test_a_prepared_dataset_keeps_its_truth_unless_its_ids_change(user, people_of, work):
    a, b = people_of(rows=20, rows_b=20)

    def lowered(column):
        how = Preparation(steps=[{"action": "standardise", "column": column, "spelling": "lower"}])
        made = prepare(user, "Lower", a, how)
        work()
        return fresh(made)

    assert [truth_for(lowered("city"), b), truth_for(lowered("id"), b)] == [a.truth, None]
