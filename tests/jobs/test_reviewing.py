from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from core.models import Role
from jobs.results.lines import take_lines
from jobs.results.pairs import pair_of
from jobs.services import decisions, review_queue
from tests.examples import MEMBERS, SPEC


def step(client, job, pile="doubt", **fields):
    return client.post(f"/jobs/{job.pk}/review/{pile}/step/", fields).json()


def served(reply):
    return [(card["one"], card["other"]) for card in reply["cards"]]


def post(client, job, address, **fields):
    return client.post(f"/jobs/{job.pk}/{address}/", fields, follow=True)


def test_an_answered_pair_is_not_served_again_even_before_the_result_catches_up(client, job, groups, table):
    first = step(client, job)
    assert (first["remaining"], served(first)) == (6, served(step(client, job)))
    one, other = served(first)[0]
    then = step(client, job, one=one, other=other, verdict="same")
    assert (then["remaining"], served(then)[:3]) == (5, served(first)[1:])
    assert (one, other) not in served(then)

    assert " ".join(sorted([f"m{one}", f"m{other}"])) in groups(job)
    assert (step(client, job)["remaining"], set(served(step(client, job)))) == (5, set(served(then)))
    [link] = [line for line in table(job, "links") if line["reviewed_by"]]
    assert (link["id_a"], link["reviewed_by"]) == (f"m{one}", "owner")
    assert "by owner" in client.get(f"/jobs/{job.pk}/review/").text


def test_two_reviewers_are_never_served_one_pair(client, job, shared_with):
    second = shared_with(job, Role.REVIEWER)
    mine, theirs = served(step(client, job)), served(step(second, job))
    assert (len(mine), len(theirs), len({*mine, *theirs})) == (4, 2, 6)
    assert step(shared_with(job, Role.REVIEWER), job) | {"undone": None} == {
        "cards": [],
        "remaining": 6,
        "updating": False,
        "undone": None,
    }


@pytest.mark.parametrize("leaves", [True, False])
def test_pairs_go_to_others_when_their_reviewer_leaves_or_falls_silent(client, job, shared_with, leaves):
    mine = served(step(client, job))
    if leaves:
        post(client, job, "review/leave")
    else:
        job.claims.update(until=timezone.now() - timedelta(seconds=1))
    assert served(step(shared_with(job, Role.REVIEWER), job)) == mine


def test_undo_brings_back_ones_own_last_pair_and_nothing_else(client, job, shared_with, groups):
    post(client, job, "entities/0/split", rows=[2])
    second = shared_with(job, Role.REVIEWER)
    step(client, job, one=3, other=4, verdict="same")
    step(second, job, one=5, other=6, verdict="same")
    assert groups(job) == ["m0 m1", "m3 m4", "m5 m6"]
    undone = step(client, job, undo="")["undone"]
    assert (undone["one"], undone["other"]) == (3, 4)
    assert step(client, job, undo="")["undone"] is None
    assert groups(job) == ["m0 m1", "m5 m6"]
    assert (3, 4) not in served(step(second, job))


def test_values_on_a_card_stay_text(client, job):
    cards = step(client, job)["cards"]
    cards += step(client, job, one=cards[0]["one"], other=cards[0]["other"], verdict="unsure")["cards"]
    cards += step(client, job, one=cards[1]["one"], other=cards[1]["other"], verdict="unsure")["cards"]
    html = "".join(card["html"] for card in cards)
    assert "&lt;" * 6 in html
    assert "<<" not in html


@pytest.mark.parametrize(
    "fields", [{"one": 3, "other": 3}, {"one": -1, "other": 3}, {"one": 3, "other": 15}, {"one": "x"}]
)
def test_an_answer_about_no_real_pair_is_refused(client, job, fields):
    assert step(client, job, verdict="same", **fields)["error"]
    assert not job.decisions.exists()


def test_an_entity_is_split_and_two_are_joined_and_undone(client, job, groups):
    assert "leave at least one" in post(client, job, "entities/0/split", rows=[0, 1, 2]).text
    assert "not all in one entity" in post(client, job, "entities/0/split", rows=[0, 3]).text
    post(client, job, "entities/0/split", rows=[0])
    assert "still being applied" in post(client, job, "join", one=1, other=3).text
    assert groups(job) == ["m1 m2"]
    assert 'name="other" value="3"' in client.get(f"/jobs/{job.pk}/join/1/?q=m3").text
    post(client, job, "join", one=1, other=3)
    assert groups(job) == ["m1 m2 m3"]
    post(client, job, "review/undo")
    assert groups(job) == ["m1 m2"]


@pytest.mark.parametrize("name", ["merged.csv", "result.xlsx", "summary.json", "report.html"])
@pytest.mark.full
def test_a_download_waits_for_the_latest_decision(client, job, work, name):
    post(client, job, "review/answer", one=3, other=4, verdict="same")
    waiting = client.get(f"/jobs/{job.pk}/files/{name}")
    assert (waiting.status_code, "Content-Disposition" in waiting) == (202, False)
    again = f"/jobs/{job.pk}/files/{name}{waiting['Refresh'].removeprefix('1; url=')}"
    assert client.get(again).status_code == 202
    work()
    # A decision made during the wait holds up new downloads only.
    post(client, job, "review/answer", one=5, other=6, verdict="same")
    assert name in client.get(again)["Content-Disposition"]
    assert client.get(f"/jobs/{job.pk}/files/{name}").status_code == 202


@pytest.mark.parametrize("ending", ["csv", "json", "xlsx"])
@pytest.mark.full
def test_exported_decisions_hold_for_a_new_upload_of_the_rows(
    client, job, finished, dataset_of, groups, ending
):
    post(client, job, "review/answer", one=3, other=4, verdict="same")
    groups(job)
    exported = client.get(f"/jobs/{job.pk}/files/decisions.{ending}").getvalue()
    header, *rows = MEMBERS.splitlines()
    again = finished(SPEC, dataset_of("\n".join([header, *(f"x{row}" for row in reversed(rows))])))
    for said in ("Imported 1 decision.", "has all those decisions already"):
        file = SimpleUploadedFile(f"decisions.{ending}", exported)
        assert said in post(client, again, "review/import", file=file).text
    assert groups(again) == ["xm0 xm1 xm2", "xm3 xm4"]


def test_decisions_listed_by_id_are_imported_once_or_not_at_all(client, job, groups):
    def imported(*lines):
        file = SimpleUploadedFile("mine.csv", "\n".join(["ID A;ID B;Verdict", *lines]).encode())
        return post(client, job, "review/import", file=file).text

    assert "mine.csv, row 2: no row has the id &#x27;m99&#x27;" in imported("m3;m4;same", "m5;m99;same")
    assert "row 1: id_a and id_b are the same row" in imported("m3;m3;same")
    assert "Imported 2 decisions." in imported("m3;m4;Same", "m5;m6;", " m1 ;m0;different")
    assert "has all those decisions already" in imported("m4;m3;same")
    assert "m3 m4" in groups(job)
    assert not any({"m0", "m1"} <= set(group.split()) for group in groups(job))
    assert "Imported 1 decision." in imported("m3;m4;different")
    assert "m3 m4" not in groups(job)


def test_a_file_of_something_else_is_not_imported(client, job):
    file = SimpleUploadedFile("members.csv", MEMBERS.encode())
    assert "members.csv is not a file of decisions" in post(client, job, "review/import", file=file).text


@pytest.mark.full
def test_learning_takes_labels_but_never_the_samples_and_forgets_what_is_undone(user, automatic, work):
    job = automatic
    [drawn] = [pair for pair in review_queue.serve(user, job, "sample", 30).pairs if pair.score > 0.99][:1]
    sampled = drawn.left.number, drawn.right.number
    taught = next(
        pair
        for line in take_lines(job, "links", range(5))
        if (pair := (line["#left"], line["#right"])) != sampled
    )
    decisions.answer(user, job, *sampled, "different", "sample")
    decisions.answer(user, job, *taught, "different")

    def model_and_decision():
        work()
        job.refresh_from_db()
        return job.summary["model"], pair_of(job, *taught).decision

    unlearned, overruled = model_and_decision()
    decisions.learn(user, job)
    learned, decision = model_and_decision()
    assert learned != unlearned
    assert decision == overruled != "link"
    decisions.undo(user, job)
    assert model_and_decision() == (unlearned, "link")  # The sample's answer is still there.


def test_a_viewer_looks_a_reviewer_decides_and_an_editor_changes_settings(job, shared_with):
    looking = [
        "review/",
        "accuracy/",
        "costs/",
        "merged/",
        "merged/rules/",
        "entities/0/",
        "files/report.html",
    ]
    deciding = ["review/doubt/step/", "review/answer/", "review/undo/", "review/import/", "join/"]
    deciding += ["entities/0/split/"]
    editing = ["costs/", "merged/rules/", "review/learn/"]
    for role, allowed in ((Role.VIEWER, []), (Role.REVIEWER, deciding), (Role.EDITOR, deciding + editing)):
        client, start = shared_with(job, role), f"/jobs/{job.pk}/"
        assert [client.get(start + page).status_code for page in looking] == [200] * len(looking)
        assert [to for to in deciding + editing if client.post(start + to).status_code != 404] == allowed
        assert ("Start reviewing" in client.get(start).text) == bool(allowed)


def test_the_search_for_an_entity_to_join_says_when_it_shows_only_some(client, job):
    assert "More groups fit" in client.get(f"/jobs/{job.pk}/join/0/?q=m").text
    assert "More groups fit" not in client.get(f"/jobs/{job.pk}/join/0/?q=BBBBBB").text
