import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.models import AuditEvent, Role
from jobs.models import Vocabulary
from jobs.results.questions import patterns_of
from jobs.services import commands
from linkwright.spec import Spec
from tests.engine.review.test_questions import ROWS
from tests.jobs.test_reviewing import post, step

FIRMS = """no,company,tax_id,city,opened,"closed, if ever"
1,Morris Supply,45-5380722,Ely,2001-01-31,2005-03-01
2,MORRIS SPLY,PENDING,Ely,2010-01-31,
3,Quist Dairy,83-2487862,Bath,2003-05-17,
4,<b>Quist</b>,83-2487862,Rye,2004-05-17,
"""
COLUMNS = ["name", "town", "phone", "born"]
BY_GROUP = Spec(id_a="id", method="tolerance", metric="exact", columns=COLUMNS, level=0.75, review_from=0.5)


@pytest.fixture
def firms(user, dataset_of):
    spec = Spec(id_a="no", method="tolerance", columns=["company", "city"], level=1, review_from=0.5)
    return commands.create(user, "Firms", spec, dataset_of(FIRMS))


@pytest.fixture
def doubtful(finished, dataset_of):
    return finished(BY_GROUP, dataset_of(ROWS))


def save_rules(client, job, **fields):
    """Post the step as a browser does, with the rules so far in its text boxes."""
    job.refresh_from_db()
    shown = {"always_link": job.spec.always_link, "never_link": job.spec.never_link, "grouping": "average"}
    page = post(client, job, "setup/rules", go="rules", **shown, **fields)
    job.refresh_from_db()
    return page.text


def test_rules_are_ticked_built_and_removed_without_any_being_typed(client, firms):
    built = {"effect": "never_link", "column0": ":closed, if ever", "test0": "<", "other0": ":opened"}
    built |= {"column1": ":city", "test1": "=", "other1": "value", "value1": "Ely, UK"}
    rule = 'closed if ever < opened + city = "Ely, UK"'
    for _ in range(2):
        page = save_rules(client, firms, trust="tax_id", **built)
        assert (firms.spec.always_link, firms.spec.never_link) == ("tax_id", f"tax_id differs, {rule}")
    assert "one row’s closed if ever is before, or less than, the other’s opened" in page
    save_rules(client, firms, trust="tax_id", remove=f"never_link:{rule}")
    assert firms.spec.never_link == "tax_id differs"
    save_rules(client, firms)
    assert (firms.spec.always_link, firms.spec.never_link) == ("", "")


def test_a_built_rule_says_which_file_each_column_is_from(client, user, dataset_of):
    study = dataset_of("name,city,enrolled\nAnn Lee,Ely,2010-06-01\nBo Orr,Rye,2011-06-01\n", "study.csv")
    deaths = dataset_of("name,city,died\nAnn Lee,Ely,25/12/2001\nBo Orr,Rye,25/12/2020\n", "deaths.csv")
    job = commands.create(user, "Cohort", Spec(kind="merge"), study, deaths)
    assert '<option value="b:died">died in deaths.csv' in client.get(f"/jobs/{job.pk}/setup/rules/").text
    page = save_rules(client, job, column0="b:died", test0="<", other0="a:enrolled")
    assert job.spec.never_link == "b.died < a.enrolled"
    assert "died in deaths.csv is before, or less than, enrolled in study.csv" in page


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"test0": "<"}, "Say what to compare city with"),
        ({"test0": "<", "other0": ":opened"}, "needs dates"),
        ({"test0": "within", "other0": ":opened"}, "Say how far"),
    ],
)
def test_a_rule_that_is_not_whole_is_not_saved(client, firms, fields, message):
    assert message in save_rules(client, firms, column0=":city", **fields)
    assert firms.spec.never_link == ""


def test_a_vocabulary_is_uploaded_saved_shared_and_taken_into_a_job(client, firms, shared_with, user):
    file = SimpleUploadedFile("words.csv", b"word,means\nSPLY,Supply\n=1+1,<i>two</i>\n")
    page = post(client, firms, "setup/vocabulary", go="vocabulary", file=file, text0="dormant", kind0="noise")
    assert ("3 entries" in page.text, "<i>" in page.text) == (True, False)
    post(client, firms, "vocabulary/save", name="Suppliers")
    saved = Vocabulary.objects.get()
    viewer, address = shared_with(saved, Role.VIEWER), f"/vocabularies/{saved.pk}/"
    assert "synonym,SPLY,Supply," in viewer.get(f"{address}file/").getvalue().decode()
    assert viewer.post(address, {"text0": "x", "kind0": "noise"}).status_code == 404
    assert AuditEvent.objects.filter(subject=saved.pk).count() == 2

    other = commands.create(user, "Again", Spec(), *firms.sources)
    post(client, other, "setup/vocabulary", saved=saved.pk)
    client.post(f"{address}delete/")
    other.refresh_from_db()
    assert [entry.text for entry in other.spec.vocabulary] == ["SPLY", "=1+1", "dormant"]


def test_an_answer_suggests_an_entry_that_one_tick_adds(client, firms, user, work):
    commands.run(user, firms)
    work()
    step(client, firms, one=0, other=1, verdict="same")
    work()
    [line] = client.get(f"/jobs/{firms.pk}/vocabulary/").context["form"].suggestions
    post(client, firms, "vocabulary", take=line["key"])
    work()
    firms.refresh_from_db()
    assert (firms.is_complete, [(each.text, each.means) for each in firms.resolved_spec.vocabulary]) == (
        True,
        [("SPLY", "Supply")],
    )


def test_two_groups_are_one_card_and_one_step_to_undo(client, doubtful, groups):
    reply = step(client, doubtful)
    card = reply["cards"][0]
    assert reply["remaining"] == 4
    assert all(year in card["html"] for year in ("1950", "1951", "1960", "1961", "1962"))
    del card["html"]
    assert step(client, doubtful, verdict="same", note="<b>Rang</b>", **card)["remaining"] == 3
    assert groups(doubtful) == ["a1 a2 b1 b2 b3"]
    assert "&lt;b&gt;Rang" in client.get(f"/jobs/{doubtful.pk}/review/").text
    assert step(client, doubtful, undo="")["undone"]["one"] == card["one"]
    assert groups(doubtful) == ["a1 a2", "b1 b2 b3"]


def test_a_pattern_is_answered_only_as_the_page_showed_it(client, doubtful, groups):
    assert "3 questions, not linked now" in client.get(f"/jobs/{doubtful.pk}/review/patterns/").text
    said = {"pattern": patterns_of(doubtful)[0]["pattern"], "verdict": "same"}
    assert "Look again" in post(client, doubtful, "review/patterns", expected=2, **said).text
    assert "Answered 3 questions" in post(client, doubtful, "review/patterns", expected=3, **said).text
    assert groups(doubtful) == ["a1 a2 b1 b2 b3", "c d", "e f"]
    post(client, doubtful, "review/undo")
    assert groups(doubtful) == ["a1 a2", "b1 b2 b3"]


def test_groups_and_patterns_are_answered_over_rest(api, doubtful, groups):
    job = f"jobs/{doubtful.pk}"
    [question] = api("POST", f"{job}/review/questions?count=1")["questions"]
    rows = {side: [{"id": row["id"]} for row in question[side]] for side in "ab"}
    api("POST", f"{job}/review/answers", rows | {"verdict": "different", "note": "Sisters"})
    pattern = api("GET", f"{job}/patterns")["items"][0]
    assert (question["pairs"], pattern["questions"]) == (6, 2)
    said = {"pattern": pattern["pattern"], "verdict": "same"}
    assert api("POST", f"{job}/review/patterns", said) == {"answered": 2, "left": 0}
    assert groups(doubtful) == ["a1 a2", "b1 b2 b3", "c d", "e f"]
    assert api("GET", f"{job}/decisions")["items"][0]["note"] == "Sisters"


def test_a_vocabulary_and_rules_are_given_over_rest(api, firms, groups, work):
    saved = api("POST", "vocabularies", {"name": "Suppliers"})
    entries = api.upload("text,means\nSPLY,Supply\n", to=f"vocabularies/{saved['id']}/import")["entries"]
    spec = {"id": "no", "method": "tolerance", "columns": ["company", "city"], "level": 1, "trust": "tax_id"}
    job = f"jobs/{firms.pk}"
    api("PATCH", job, {"spec": spec | {"vocabulary": entries}})
    tried = api("POST", f"{job}/workload")["counted"]["rules"]
    assert (tried[0]["words"], tried[0]["pairs"]) == ("tax_id is the same in both rows", 1)
    api("POST", f"{job}/run")
    assert groups(firms) == ["1 2", "3 4"]
    api("PATCH", job, {"spec": {"vocabulary": "words.csv"}}, expect=422)
