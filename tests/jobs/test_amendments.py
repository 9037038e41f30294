"""Pages show a decision before the worker has run, and show just what the worker then stores."""

import random

import pytest

from datasets.services import store
from jobs.models import Job
from jobs.results.amendment import amendment_of, show_amended_counts
from jobs.results.entities import entities_in_order
from jobs.results.lines import live_lines, take_lines
from jobs.results.merged import merged_at
from jobs.results.pairs import pairs_in_order
from jobs.results.questions import question_count
from jobs.services import commands, decisions
from linkwright.spec import Spec
from linkwright.synth.people import generate


def shown(job):
    """All that the pages show of a job, with no line numbers, which a new result gives afresh."""
    job = Job.objects.get(pk=job.pk)
    show_amended_counts(job)

    def lines(table, numbers, *columns):
        return [tuple(line[name] for name in columns) for line in take_lines(job, table, list(numbers))]

    members = live_lines(job, "members")
    ids = dict(zip(members, lines("members", members, "entity_id"), strict=True))
    rows = lines("entities", live_lines(job, "entities"), "entity_id", "#entity")
    assert all(ids[number] == (entity_id,) for entity_id, number in rows)
    cells = {(row.id, cell.column): cell for row in merged_at(job, list(members)) for cell in row.cells}
    return cells, {
        "counts": job.summary["counts"],
        "questions": question_count(job),
        "rows": [entity_id for entity_id, _ in rows],
        "members": sorted(lines("members", members, "entity_id", "rows", "weakest")),
        "largest": lines("members", entities_in_order(job, shakiest=False), "size", "weakest"),
        "links": set(lines("links", pairs_in_order(job), "id_a", "id_b", "score", "decision")),
        "order": lines("links", pairs_in_order(job), "score"),
        "decisions": lines("decisions", live_lines(job, "decisions"), "#a", "#b", "verdict"),
    }


def decide_something(user, job, draw):
    job = Job.objects.get(pk=job.pk)
    step = draw.choice(["pair", "pair", "split", "join", "undo"])
    if step == "pair":
        [line] = take_lines(job, "links", [draw.choice(pairs_in_order(job)[-20:])])
        decisions.answer(
            user, job, line["#left"], line["#right"], draw.choice(["same", "different", "unsure"])
        )
    elif step == "split":
        [line] = take_lines(job, "members", [draw.choice(entities_in_order(job, shakiest=False)[:10])])
        decisions.split(user, job, [draw.choice(line["rows"])])
    elif (
        step == "undo"
        and job.decisions.filter(revision__lte=job.run.revision).count() == job.decisions.count() > 0
    ):
        decisions.undo(user, job)
    else:
        decisions.answer(user, job, *draw.sample(range(job.summary["tables"]["entities"]), 2), "same")


@pytest.mark.full
@pytest.mark.parametrize(
    ("spec", "files"),
    [(Spec(id_a="id"), 1), (Spec(), 2), (Spec(id_a="id"), 3), (Spec(method="tolerance", level=0.6), 1)],
    ids=["one file", "two files with no ids", "three files", "tolerance"],
)
def test_pages_show_at_once_what_the_worker_stores_later(user, finished, work, spec, files):
    people, draw = generate(600, seed=3).table.cells, random.Random(files)
    people = people if spec.id_a else people.drop_columns("id")
    parts = [people.take(list(range(at, len(people), files))) for at in range(files)]
    job = finished(spec, *(store.add_table(user, part, name=f"part {n}") for n, part in enumerate(parts)))
    for _ in range(8):
        for _ in range(draw.randint(1, 3)):
            decide_something(user, job, draw)
        assert amendment_of(Job.objects.get(pk=job.pk))
        early_cells, early = shown(job)
        work()
        cells, stored = shown(job)
        assert early == stored
        for name, cell in early_cells.items():
            if not name[1].startswith("reviewed_"):
                assert cells[name].value in (
                    [cell.value] if cell.undecided is None else [*cell.undecided, ""]
                )


def test_a_split_shows_before_the_worker_runs_and_its_download_waits(client, job, work):
    address = f"/jobs/{job.pk}"
    [line] = take_lines(job, "largest", [0])
    before = client.get(f"{address}/").context["removed"]
    page = client.post(f"{address}/entities/{line['entity']}/split/", {"rows": line["rows"][-1]}, follow=True)
    assert [row.number for row in page.context["entity"].rows] == line["rows"][:-1]
    assert client.get(f"{address}/rows/{line['rows'][-1]}/").context["entity"].size == 1
    assert client.get(f"{address}/").context["removed"] == before - 1
    merged = client.get(f"{address}/merged/?sort=entity_id").context["rows"]
    assert client.get(f"{address}/files/merged.csv").status_code == 202
    work()
    downloaded = client.get(f"{address}/files/merged.csv").getvalue().decode().splitlines()[1:]
    assert [row.id for row in merged] == sorted(line.partition(",")[0] for line in downloaded)


def test_a_changed_setting_waits_for_the_whole_result(user, job):
    decisions.answer(user, job, 0, 1, "different")
    assert amendment_of(Job.objects.get(pk=job.pk))
    commands.revise(user, job, level=0.75)
    assert amendment_of(Job.objects.get(pk=job.pk)) is None
