"""Three lists through the wizard and on every page of the result, and what the columns step explains."""

import pytest

from jobs.models import Job
from tests.jobs.test_wizard import Wizard

PEOPLE = [
    ("Anna", "Meyer", "anna@example.org"),
    ("Rudolf", "Kowalczyk", "rudi@example.org"),
    ("Thandiwe", "Okonkwo", "thandi@example.org"),
    ("Zoe", "Fitzgerald", "zoe@example.org"),
]


@pytest.fixture
def lists(dataset_of):
    def read(name, header, lines):
        return dataset_of("\n".join([header, *lines]), name)

    return [
        read("crm.csv", "id,given,surname,country", [f"a{n},{p[0]},{p[1]},CH" for n, p in enumerate(PEOPLE)]),
        read(
            "gifts.csv",
            "id,first name,last name,email",
            [f"b{n},{','.join(p)}" for n, p in enumerate(PEOPLE)],
        ),
        read("news.csv", "id,surname,email", [f"c{n},{p[1]},{p[2]}" for n, p in enumerate(PEOPLE[:3])]),
    ]


@pytest.fixture
def at_columns(client, lists):
    wizard = Wizard(client).send(kind="merge").send(dataset=lists[0].pk).send("c", dataset=lists[1].pk)
    return wizard.send(dataset=lists[2].pk).send()


def test_the_grid_maps_every_files_columns_and_says_why(at_columns):
    assert at_columns.line("email").names == [(), ("email",), ("email",)]
    assert at_columns.line("surname").names == [("surname",), ("last name",), ("surname",)]
    reasons = {line.label: reason for line, _, reason in at_columns.form.explained_lines}
    assert reasons["surname"].startswith("Suggested.")
    assert reasons["country"].startswith("Not suggested.")
    assert reasons["country"] in at_columns.page.text
    assert at_columns.send(duplicates_a="unique", duplicates_c="has_duplicates").slug == "review"
    job = Job.objects.get()
    assert job.name == "crm.csv, gifts.csv and news.csv"
    assert (job.spec.columns, job.spec.more_ids) == ((), ("id",))
    assert (job.spec.unique, job.spec.has_duplicates) == (("a",), ("c",))


def test_a_column_can_be_taken_from_fewer_files_and_have_a_metric_of_its_own(at_columns):
    surname = at_columns.line("surname").key
    at_columns.send(**{f"{surname}-a": "", f"{surname}-metric": "jaro"})
    [column] = [column for column in Job.objects.get().spec.columns if column.metric]
    assert [column.names_in(source) for source in range(3)] == [(), ("last name",), ("surname",)]


def test_lists_are_added_in_turn_and_can_be_taken_out(client, at_columns, lists):
    job = Job.objects.get()
    assert client.get(f"/jobs/{job.pk}/setup/f/", follow=True).context["slug"] == "d"
    at_columns.send("b").send("remove")
    assert Job.objects.get().sources == [lists[0], lists[2]]


@pytest.mark.full
def test_every_page_of_the_result_knows_the_third_list(client, at_columns, work):
    at_columns.send()
    job = f"/jobs/{Job.objects.get().pk}"
    client.post(f"{job}/run/")
    work()
    client.post(f"{job}/review/answer/", {"one": 4, "other": 8, "verdict": "same"})
    work()
    for page in (
        "pairs",
        "entities/0",
        "merged",
        "review",
        "accuracy",
        "model",
        "settings",
        "join/8",
    ):
        assert client.get(f"{job}/{page}/").status_code == 200, page
    overview = client.get(f"{job}/").text
    assert ("of your 3 files" in overview, "attached.csv" in overview) == (True, False)
    assert client.get(f"{job}/files/unmatched_c.csv").status_code == 200
    assert "C’s value (news.csv)" in client.get(f"{job}/merged/rules/").text
    explained = client.get(f"{job}/why-not/", {"one": "b1", "other": "c0"}).context
    assert (explained["pair"].left.source, explained["pair"].right.source) == ("b", "c")


def test_a_classifier_on_the_automatic_levels_asks_what_each_column_holds(client, lists):
    wizard = Wizard(client).send(kind="merge").send(dataset=lists[0].pk).send(dataset=lists[1].pk)
    wizard.send(method="logistic").send(**{"method-logistic-comparison": "levels"})
    assert wizard.line("surname").column.kind == "surname"
    assert "Edit distance" not in wizard.send().page.text


def test_the_same_file_twice_is_refused(client, lists):
    wizard = Wizard(client).send(kind="merge").send(dataset=lists[0].pk).send(dataset=lists[0].pk)
    assert (wizard.slug, Job.objects.get().sources) == ("b", lists[:1])
    assert "crm.csv is in this job already" in wizard.page.text


def test_an_earlier_file_cannot_be_changed_to_a_later_one_and_stay_in_twice(at_columns, lists):
    at_columns.send("a").send("columns", dataset=lists[2].pk)
    assert at_columns.slug == "c"
    assert "news.csv is in this job already" in at_columns.send().page.text
    assert at_columns.send(dataset=lists[0].pk).slug == "method"
    assert Job.objects.get().sources == [lists[2], lists[1], lists[0]]


def test_an_unchanged_suggestion_is_left_to_the_job_whatever_the_order_of_its_lines(client, dataset_of):
    rows = [f"{email},{given},{surname}" for given, surname, email in PEOPLE]
    members = dataset_of("\n".join(["email,given,surname", *rows]), "members.csv")
    names = "\n".join(["given,surname", *(f"{given},{surname}" for given, surname, _ in PEOPLE)])
    wizard = Wizard(client).send(kind="merge").send(dataset=members.pk)
    wizard.send("c", dataset=dataset_of(names, "b.csv").pk).send(dataset=dataset_of(names, "c.csv").pk).send()
    assert wizard.ticked() == ["email", "given", "surname"]  # The method puts last what only one file has.
    assert wizard.send().slug == "review"
    assert Job.objects.get().spec.columns == ()
