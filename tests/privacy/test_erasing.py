"""Erasing a person from datasets and jobs."""

import csv
import gzip
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.models import Role, Task
from core.services.sharing import share
from datasets.models import Dataset
from datasets.services import derive, rereading, store
from datasets.services.recipes import Mutation, Preparation
from jobs.models import Job
from jobs.results.lines import line_count, take_lines
from jobs.services import commands, decisions, downloads, outputs, updates, vocabularies
from linkwright.errors import InputError
from linkwright.progress import SILENT
from linkwright.spec import Spec
from privacy.services import erasing, receipts, requests
from privacy.services.findings import Visible
from tests.privacy import traces
from tests.privacy.people import EMAIL, ROWS, VALUES, as_csv, people

THEIRS = [40, 41, 42]  # Their rows in `members`.
OTHER_SPECS = [{}, {"id_a": "id", "method": "tolerance", "level": 0.6}, {"method": "fellegi-sunter"}]


def lines(user, job, name):
    job.refresh_from_db()
    content = downloads.file_response(user, job, f"{name}.csv", bom=False).getvalue()
    return list(csv.DictReader(io.StringIO(content.decode())))


def of_others(entities):
    return [(line["id"], line["entity_id"]) for row, line in enumerate(entities) if row not in THEIRS]


def told(user, request, part):
    lines = receipts.named(user, request.receipt[part])
    return {
        one["name"]: " ".join(each["text"] for each in lines if each["name"] == one["name"]) for one in lines
    }


@pytest.mark.parametrize(
    "spec",
    [{"id_a": "id"}, *(pytest.param(each, marks=pytest.mark.full) for each in OTHER_SPECS)],
    ids=str,
)
def test_nothing_of_them_is_left_and_everyone_else_keeps_ids_and_decisions(
    user, members, finished, work, erase, left, spec
):
    job = finished(Spec.parse(spec), members)
    decisions.answer(user, job, 40, 42, "same")
    decisions.answer(user, job, 41, 7, "different")
    decisions.answer(user, job, 3, 90, "same")
    work()
    before = lines(user, job, "entities")
    assert len(left()) > 4

    request = erase()

    assert left() == {}
    after = lines(user, job, "entities")
    assert [(line["id"], line["entity_id"]) for line in after] == of_others(before)
    assert after[3]["entity_id"] == after[90 - len(THEIRS)]["entity_id"]
    assert [each.answer.a.id for each in job.decisions.all()] == [before[3]["id"]]
    assert "2 decisions about them deleted" in told(user, request, "erased")["Members"]
    for name in downloads.download_names(job):
        assert traces.held_in(downloads.file_response(user, job, name, bom=False).getvalue(), VALUES) == []


def test_no_download_has_an_empty_line_for_them(user, members, finished, erase):
    job = finished(Spec(id_a="id", outputs=["households", "mailing", "originals"]), members)
    names = "entities", "merged", "sources", "unmatched_a", "original_a", "households", "not_mailed"
    before = {name: len(lines(user, job, name)) for name in names}
    erase()
    gone = {name: before[name] - len(lines(user, job, name)) for name in names}
    assert gone == dict(zip(names, (3, 1, 1, 0, 3, 3, 0), strict=True))


def test_no_page_count_or_saved_dataset_has_an_empty_line_for_them(
    user, signed_in, members, finished, erase, work
):
    job, client = finished(Spec(id_a="id", outputs=["households", "mailing"]), members), signed_in(user)
    pages = f"/datasets/{members.pk}/", f"/jobs/{job.pk}/merged/", f"/jobs/{job.pk}/mailing/?table=households"

    def counts():
        saved = updates.save_as_dataset(user, job, "merged")
        work()
        overview = client.get(f"/jobs/{job.pk}/").context
        paged = (client.get(at).context["page"] for at in pages)
        return [
            overview["rows"],
            overview["summary"]["counts"]["entities"],
            *(page.paginator.count for page in paged),
            Dataset.objects.get(pk=saved.pk).rows,
        ]

    before = counts()
    erase()
    assert [one - other for one, other in zip(before, counts(), strict=True)] == [3, 1, 3, 1, 3, 1]


def test_the_accuracy_sample_stays_the_same(user, dataset_of, finished, erase):
    job = finished(Spec(id_a="id"), dataset_of(as_csv(people(ROWS, 1200)).decode(), "many.csv"))

    def drawn():
        job.refresh_from_db()
        sample = take_lines(job, "sample", range(line_count(job, "sample")))
        return {(line["id_a"], line["id_b"]) for line in sample}

    before = drawn()
    erase()
    assert len(before & drawn()) >= 0.95 * len(before) > 90


def test_a_job_runs_again_and_links_no_emptied_row(user, members, finished, work, erase):
    job = finished(Spec(id_a="id"), members)
    erase()
    commands.run(user, job)
    work()
    assert [pair for pair in lines(user, job, "links") if "erased" in pair["id_a"] + pair["id_b"]] == []


@pytest.mark.full
def test_they_are_followed_into_everything_that_was_made_from_their_rows(
    user, members, finished, dataset_of, work, erase, left
):
    job = finished(Spec(id_a="id"), members)
    decisions.answer(user, job, 40, 42, "same")
    work()
    job.refresh_from_db()
    for table in ("links", "lost", "sources", "entities", "decisions"):
        updates.save_as_dataset(user, job, table)
    steps = [{"action": "remove", "column": name} for name in ("surname", "email", "phone")]
    derive.prepare(user, "Prepared", members, Preparation(steps=steps))
    derive.make_copies(user, "Copies", members, Mutation(groups=("153:4:1",)))
    store.add(user, SimpleUploadedFile("again.csv.gz", gzip.compress(as_csv(people()))))
    moved = ["ZQ-4474", *ROWS[0][1:4], "9 Xanthippe Mews", EMAIL, ""]
    update = updates.update_with(user, job, dataset_of(as_csv(people([moved], 60, 2)).decode(), "new.csv"))
    commands.run(user, update)
    commands.copy(user, job)
    work()
    before = lines(user, update, "entities")

    erase()

    assert left() == {}
    after = {(line["id"], line["entity_id"]) for line in lines(user, update, "entities")}
    changed = [old for old in before if (old["id"], old["entity_id"]) not in after]
    assert len(after) + len(changed) == len(before)
    assert {old["id"] for old in changed if old["source"] == "b"} == {"ZQ-4474"}
    assert len({old["entity_id"] for old in changed}) == 1


def test_names_notes_and_rules_that_quote_them_are_redacted(user, dataset_of, finished, erase, left):
    title = "Checked for Zebedee Quillfeather\n\n"
    gone = dataset_of("id,name\n1,Ann\n", "quillfeather letter.csv")
    store.delete(user, gone)
    members = dataset_of(title + as_csv(people()).decode(), "Quillfeather_and_others.csv")
    job = finished(Spec(id_a="id", never_link=f'a.email = "{EMAIL}" + b.surname = "Smith"'), members)
    erase()
    assert left() == {}
    members.refresh_from_db()
    job.refresh_from_db()
    assert members.name == "[erased]_and_others.csv"
    assert job.spec.never_link == 'a.email = "[erased]" + b.surname = "Smith"'


@pytest.mark.full
def test_edits_notes_vocabularies_and_extra_tables_lose_them_too(user, members, finished, work, erase, left):
    entries = [{"text": "Quilfeather", "means": "Quillfeather"}, {"text": "Bill", "means": "William"}]
    job = finished(
        Spec(id_a="id", vocabulary=entries, outputs=["households", "mailing", "originals"]), members
    )
    saved = vocabularies.create(user, "Names", job.spec.vocabulary)
    outputs.edit_cells(user, job, 41, {"email": "typed.in@example.org"})
    outputs.edit_cells(user, job, 3, {"address": "c/o Zebedee Quillfeather"})
    work()
    erase("typed.in@example.org")
    assert left([*VALUES, "typed.in"]) == {}
    assert [each.edit.value for each in job.edits.all()] == ["c/o [erased] [erased]"]
    saved.refresh_from_db()
    assert [entry.text for entry in saved.entries] == ["Bill"]


def test_their_row_in_a_suppression_list_is_offered_and_can_go_too(
    user, members, finished, dataset_of, work, search, left
):
    job = finished(Spec(id_a="id", outputs=["mailing"]), members)
    outputs.suppress_too(user, job, dataset_of(f"email\n{EMAIL}\nann@example.org\n", "stop.csv"))
    work()
    request = search(EMAIL)
    found = requests.found(user, request)
    assert [each.subject.name for each in found if not each.finding.is_sure] == ["stop.csv"]
    requests.erase(user, request, [each.number for each in found])
    work()
    assert left() == {}


def test_a_decision_made_during_the_erasure_goes_and_pages_open_meanwhile(
    user, members, finished, search, signed_in, left, work
):
    job, request = finished(Spec(id_a="id"), members), search()
    decisions.answer(user, job, 41, 7, "different")
    work()
    requests.erase(user, request, range(3))
    prepared = erasing.prepare(request, Visible(user), "erase", SILENT)
    decisions.answer(user, job, 40, 9, "different")
    erasing.commit(request, prepared)
    assert not job.decisions.exists()
    for page in ("", "entities/", "pairs/", "merged/", "review/"):
        assert signed_in(user).get(f"/jobs/{job.pk}/{page}").status_code == 200
    Task.objects.filter(step="erase").update(shard=1)  # After the job's.
    work()
    assert left() == {}


def test_a_truth_follows_the_new_ids_and_another_files_same_id_stays(user, dataset_of, finished, erase, left):
    a = dataset_of("id,name,town\nK1,Zebedee Quillfeather,Ely\nK2,Ann Lee,Bath\n", "a.csv")
    b = dataset_of("id,name,town\nK1,Ann Lee,Bath\nZQ-4471,Zebedee Quillfeather,Ely\n", "b.csv")
    truth = dataset_of("id_a,id_b\nK1,ZQ-4471\nK2,K1\n", "truth.csv", "truth")
    job = finished(Spec(id_a="id", method="tolerance", level=1), a, b, truth=truth)
    erase()
    assert left() == {}
    assert [(pair["id_a"], pair["id_b"]) for pair in lines(user, job, "links")] == [("K2", "K1")]
    assert store.load(job.truth).cells.to_pylist()[1] == {"id_a": "K2", "id_b": "K1"}


def test_a_relative_who_shares_their_phone_is_offered_and_left(user, dataset_of, search, erase):
    wife = ["W-1", "Winifred", "Okafor", "1964-01-05", "3 Elm Road", "", ROWS[0][-1]]
    members = dataset_of(as_csv(people([ROWS[0], wife])).decode())
    assert [each.finding.is_sure for each in requests.found(user, search())] == [True, False]
    request = erase()
    members.refresh_from_db()
    assert list(store.load(members).cells.to_pylist()[41].values()) == wife
    assert "which you did not tick" in told(user, request, "unreached")["people.csv"]


def test_a_misspelt_row_that_no_job_has_linked_is_offered(user, dataset_of, search):
    dataset_of(as_csv(people([ROWS[1], [*ROWS[2][:-1], ""]])).decode())
    found = [(each.finding.key, each.finding.is_sure) for each in requests.found(user, search())]
    assert found == [(40, True), (41, False)]


def test_what_one_may_not_edit_or_see_is_left_and_named_in_the_receipt(
    user, colleague, team, members, work, erase
):
    theirs = [store.add_table(colleague, people(), name=name) for name in ("Shared", "Private")]
    team.members.add(user)
    share(colleague, theirs[0], team, Role.REVIEWER)
    share(user, members, team, Role.VIEWER)
    job = commands.create(colleague, "Secret job", Spec(id_a="id"), members)
    commands.run(colleague, job)
    derive.prepare(
        colleague, "Secret copy", members, Preparation(steps=[{"action": "remove", "column": "id"}])
    )
    work()

    request = erase()

    unreached = told(user, request, "unreached")
    assert "you may not edit it. Ask colleague" in unreached["Shared"]
    assert "isn’t shared with you" in unreached["One that belongs to colleague"]
    assert "Secret" not in repr([unreached, told(user, request, "erased")])
    assert any("Backups" in line["text"] for line in request.receipt["unreached"])
    for dataset in Dataset.objects.filter(pk__in=[each.pk for each in theirs]):
        assert store.load(dataset).cells == people()
    assert "Quillfeather" not in repr(lines(colleague, job, "merged"))


def test_a_viewer_erases_nothing(user, colleague, team, members, search):
    share(user, members, team, Role.VIEWER)
    request = search(by=colleague)
    with pytest.raises(InputError, match="Ask owner"):
        requests.erase(colleague, request, [0])


def test_a_row_that_changed_since_the_search_is_never_erased(user, members, work, search):
    request = search()
    requests.erase(user, request, [0])
    Task.objects.all().delete()
    rereading.read_again(user, members, header_row=0)
    work()
    requests.tend()  # It finds the request without its task, as after a restore.
    work()
    request.refresh_from_db()
    assert (request.status, request.error) == ("failed", erasing.OUT_OF_DATE)


def test_a_job_that_is_running_starts_over_and_the_receipt_waits_for_it(user, members, finished, erase, left):
    job = finished(Spec(id_a="id"), members)
    commands.run(user, job)
    Task.objects.update(due="2100-01-01T00:00Z")
    erase()
    assert Job.objects.get().is_complete
    assert left() == {}


def test_a_failure_half_way_changes_nothing_and_can_be_tried_again(
    user, members, finished, work, search, left, monkeypatch
):
    finished(Spec(id_a="id"), members)
    request = search()

    def full(*arguments):
        raise InputError("No room.")

    with monkeypatch.context() as patch:
        patch.setattr("privacy.services.in_jobs.swap", full)
        requests.erase(user, request, range(3))
        work()
    assert store.load(Dataset.objects.get()).cells == people()
    requests.try_again(user, request)
    work()
    assert left() == {}


def test_the_original_file_is_gone_so_it_is_not_read_again(user, members, erase):
    erase()
    with pytest.raises(InputError, match="no longer kept"):
        rereading.read_again(user, members, encoding="cp1252")


def test_a_search_for_nobody_says_so(user, members, search, signed_in):
    assert "Nobody was found" in signed_in(user).get(f"/requests/{search('nobody here').pk}/").text


def test_too_common_a_word_is_refused_and_not_kept(dataset_of, search):
    dataset_of("id,town\n" + "".join(f"{n},Xanadu\n" for n in range(1001)))
    request = search("xanadu")
    assert (request.status, request.text) == ("failed", "")
    assert "Add a word" in request.error


@pytest.mark.parametrize(
    ("born", "rows"),
    [
        ("19/07/1961", THEIRS),
        ("7.19.61", THEIRS),
        ("19th July 1961", THEIRS),
        ("July 19, 1961", THEIRS),
        ("18/07/1961", []),
    ],
)
def test_a_birth_date_is_found_however_it_is_typed(born, rows, members, search):
    assert sorted(finding["key"] for finding in search(f"Zebedee {born}").findings) == rows
