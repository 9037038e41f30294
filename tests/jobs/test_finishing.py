import pytest

from datasets.models import Dataset
from jobs.services import updates
from tests.jobs.test_reviewing import post, served, step

COSTS = {"way": "costs", "wrong_link": 10, "missed_link": 5, "review": 1, "right_link": 0, "currency": "<€>"}


def actions(*lines):
    fields = {"way": "actions", "action-TOTAL_FORMS": len(lines) + 1, "action-INITIAL_FORMS": len(lines) + 1}
    for number, line in enumerate(lines):
        names = (f"action-{number}-{name}" for name in ("name", "decision", "if_match", "if_not"))
        fields |= dict(zip(names, line, strict=True))
    return fields


@pytest.mark.full
def test_a_tolerance_job_is_checked_by_its_sample_alone(client, job, work):
    step(client, job, one=3, other=4, verdict="different")
    reply = step(client, job, "sample")
    assert "Level" not in reply["cards"][0]["html"]
    assert "Level" in step(client, job)["cards"][0]["html"]
    post(client, job, "review/leave")
    while pairs := served(reply):
        one, other = pairs[0]
        same = other <= 2 or (one, other) == (3, 4)
        reply = step(client, job, "sample", one=one, other=other, verdict="same" if same else "different")
    work()
    job.refresh_from_db()
    checked = job.summary["checked"]
    assert (checked["precision"]["value"], checked["recall"]["value"]) == (1, 0.75)
    page = client.get(f"/jobs/{job.pk}/accuracy/").text
    assert "<dd data-recall><small>at most</small> 75%</dd>" in page
    assert "never compared" in page
    assert "What the model expects" not in page


@pytest.mark.full
def test_estimates_are_marked_and_costs_bounds_and_actions_need_no_rerun(client, automatic, table):
    job, scores = automatic, automatic.run.scores_file
    page = client.get(f"/jobs/{job.pk}/accuracy/").text
    assert all(
        f"{title}, estimated" in page for title in ("Precision and recall", "ROC curve", "probability")
    )
    post(client, job, "adjust", level=0.3)

    post(client, job, "costs", **COSTS)
    table(job, "links")
    assert (job.summary["level"], job.summary["review_from"]) == (0.9, 0.2)
    assert (
        f"{job.summary['costs']['expected_total']:,.2f} &lt;€&gt;"
        in client.get(f"/jobs/{job.pk}/costs/").text
    )

    post(client, job, "costs", way="error_bounds", wrong_links="1e-5", missed_links=0.01)
    table(job, "links")
    assert (job.summary["chosen_by"], job.summary["costs"]) == ("error bounds", None)

    backwards = actions(("leave", "no link", 0, 20), ("merge", "link", 30, 0))
    assert "Check which cost is for a match" in post(client, job, "costs", **backwards).text
    post(
        client,
        job,
        "costs",
        **actions(("leave", "no link", 20, 0), ("visit", "review", 3, 3), ("merge", "link", 0, 30)),
    )
    named = {(line["decision"], line["action"]) for line in table(job, "links")}
    assert {("link", "merge")} <= named <= {("link", "merge"), ("review", "visit")}
    assert "15% to 90%" in client.get(f"/jobs/{job.pk}/costs/").text

    post(client, job, "costs")
    table(job, "links")
    assert (job.summary["chosen_by"], job.run.scores_file) == ("model", scores)


@pytest.mark.parametrize("fields", [COSTS, COSTS | {"wrong_link": "nan"}, {"way": "actions"}])
def test_costs_that_cannot_be_used_change_nothing(client, job, fields):
    assert "Costs need probabilities" in post(client, job, "costs", **fields).text
    job.refresh_from_db()
    assert not job.is_stale


def test_a_rule_changes_the_merged_list_and_the_entity_shows_what_lost(client, job, table):
    assert table(job, "merged")[0]["surname"] == "Meyer"
    form = client.get(f"/jobs/{job.pk}/merged/rules/").context["form"]
    assert form.fields["by-0"].choices == [("seen", "seen")]
    fields = {}
    for columns, rule, by in form.lines:
        chosen = {"surname": "newest", "phone": "keep-all"}.get(columns[0], rule.initial)
        fields |= {rule.name: chosen, by.name: "seen"}
    post(client, job, "merged/rules", **fields)
    first = table(job, "merged")[0]
    assert (first["surname"], sorted(first["phone"].split(" | "))) == ("Meier", ["5550101", "5550102"])
    assert job.spec.merge_rules.keys() == {"surname", "phone"}

    [surname] = [
        c for c in client.get(f"/jobs/{job.pk}/entities/0/").context["merged"].cells if c.column == "surname"
    ]
    assert surname.sources == [{"source": "a", "id": "m2"}]
    assert sorted((line["lost"], line["id"]) for line in surname.lost) == [("Meyer", "m0"), ("Meyer", "m1")]
    assert "Chosen over: Meyer" in client.get(f"/jobs/{job.pk}/merged/?order=largest").text
    assert list(table(job, "lost")[0]) == ["entity_id", "column", "kept", "lost", "source", "id"]


def test_a_result_is_saved_as_a_dataset(client, job, work):
    post(client, job, "save", table="merged")
    work()
    saved = Dataset.objects.get(name="Members (merged)")
    assert (saved.rows, saved.columns[:2]) == (13, ["entity_id", "id"])


def test_the_report_holds_values_only_when_asked(client, job):
    plain, full = (
        client.get(f"/jobs/{job.pk}/files/{name}.html").getvalue().decode()
        for name in ("report", "report_with_values")
    )
    assert "<h1>Members</h1>" in plain
    assert ("Meyer" in plain, "Meyer" in full) == (False, True)


def test_an_update_keeps_ids_and_the_old_version_and_reports_each_change(client, job, dataset_of, table):
    before = table(job, "merged")
    new = dataset_of("id,given,surname,city,phone\nn1,Anna,Meyer,Bern,5550199\nn2,Zoë,Okonkwo,Lagos,1234567")
    update = updates.update_with(job.owner, job, new)
    post(client, update, "run")
    update.refresh_from_db()
    after = table(update, "merged")
    assert [row["entity_id"] for row in after[:-1]] == [row["entity_id"] for row in before]
    assert table(job, "merged") == before

    def shown(change):
        return [
            cells for *_, cells in client.get(f"/jobs/{update.pk}/changes/?change={change}").context["lines"]
        ]

    assert shown("added") == [["Zoë", "Okonkwo", "Lagos", "1234567"]]
    assert shown("changed") == [["phone", "<mark>5550101</mark>", "<mark>5550199</mark>", "5550199"]]
    assert len(shown("unseen")) == 12
