"""A lasting list gives the same outputs as a job."""

import csv

import pytest
from click.testing import CliRunner

import linkwright
from linkwright.cli.lists import lists
from linkwright.synth.people import generate


@pytest.fixture(scope="module")
def people():
    return generate(300, seed=2).table.cells.to_pandas()


@pytest.fixture
def both(people, tmp_path):
    linkage = linkwright.link(people, id="id")
    with linkwright.open_list(tmp_path / "list") as kept:
        kept.keep(linkage, ["crm"])
        yield linkage, kept


def test_a_kept_job_has_the_jobs_households_letters_and_plan(both, people):
    linkage, kept = both
    dead = people.head(3).drop(columns="id")
    job = linkage.suppress(dead)
    for name, columns in [
        ("households", ["id", "household_id"]),
        ("mailing", ["household_id", "salutation"]),
        ("suppressed", ["entity_id", "why"]),
        ("original_a", [*people.columns, "entity_id"]),
    ]:
        of_list = kept.table(name, suppress=dead).to_pandas()
        assert len(of_list)
        assert sorted(map(tuple, of_list[columns].values)) == sorted(
            map(tuple, job.table(name)[columns].values)
        )
    plan = kept.table("merge_plan", survivor="first").to_pandas()
    assert len(plan) == len(linkage.entities) - len(linkage.merged)
    assert set(plan.keep_source) == {"crm"}
    assert plan.probability.notna().all()


def test_the_command_line_exports_a_list_without_the_suppressed(both, people, tmp_path):
    people.head(3).drop(columns="id").to_csv(tmp_path / "dead.csv", index=False)
    flags = ["--out", tmp_path / "out", "--also", "mailing,originals", "--suppress", tmp_path / "dead.csv"]
    assert CliRunner().invoke(lists, ["export", *map(str, [tmp_path / "list", *flags])]).exit_code == 0

    def column(name, header):
        with (tmp_path / "out" / f"{name}.csv").open() as file:
            return [row[header] for row in csv.DictReader(file)]

    suppressed, mailed = set(column("suppressed", "entity_id")), " | ".join(column("mailing", "entity_ids"))
    assert len(suppressed) >= 3
    assert suppressed <= set(column("not_mailed", "entity_id"))
    assert not suppressed & set(mailed.split(" | "))
    assert len(column("original_a", "entity_id")) == len(people)
