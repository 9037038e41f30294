"""`linkwright.link` with DataFrames as people have them."""

import numpy as np
import pandas as pd
import pytest

import linkwright
from tests.engine.people import groups, people


@pytest.fixture(scope="module")
def rows():
    return people(120)[0]


@pytest.fixture(scope="module")
def job(rows):
    return linkwright.link(rows, id="id")


def test_decisions_listed_by_id_look_in_each_file_for_its_own_ids():
    a = pd.DataFrame({"id": ["1", "2"], "name": ["Anna Meyer", "Rudolf Roth"]})
    b = pd.DataFrame({"id": ["1", "2"], "name": ["Zoe Quill", "Anna Meyer"]})
    said = pd.DataFrame({"id_a": ["1", "2"], "id_b": ["2", "1"], "verdict": ["different", "same"]})
    settings = {"id": "id", "method": "tolerance", "level": 1}
    for job in (
        linkwright.link(a, b, decisions=said, **settings),
        linkwright.link(a, b, **settings).review(said),
    ):
        assert job.links.query("decision == 'link'")[["id_a", "id_b"]].to_numpy().tolist() == [["2", "1"]]


def test_columns_named_by_numbers_can_be_given_by_those_numbers(rows):
    named = linkwright.link(rows, id="id", columns=rows.columns[1:5], method="tolerance", level=1)
    numbered = rows.set_axis(range(rows.shape[1]), axis=1)
    job = linkwright.link(
        numbered, id=0, columns=np.arange(1, 5), method="tolerance", level=1, merge_rules={1: "longest"}
    )
    assert groups(job) == groups(named) != []


def test_the_index_gives_the_ids_when_it_is_named_as_the_id(rows, job):
    indexed = linkwright.link(rows.set_index("id"), id="id")
    assert indexed.entities.equals(job.entities)
    assert indexed.update(rows.set_index("id")[:3]).entities.id[-3:].tolist() == rows.id[:3].tolist()


def test_typed_cells_and_a_repeated_index_are_read_as_text_with_blanks_for_missing_values():
    frame = pd.DataFrame(
        {
            "id": [7, 8],
            "phone": [2079460000.0, np.nan],
            "kind": pd.Categorical(["x", None]),
            "born": pd.to_datetime(["1970-01-02", None]),
            "age": pd.array([40, None], "Int64"),
        },
        index=[0, 0],
    )
    merged = (
        linkwright.link(frame, id="id", method="tolerance").arrow_table("merged").drop_columns("entity_id")
    )
    assert merged.to_pandas().values.tolist() == [
        ["7", "2079460000", "x", "1970-01-02", "40"],
        ["8", "", "", "", ""],
    ]


def test_an_update_takes_the_new_rows_id_column_as_id(rows, job):
    updated = job.update(rows[:3].rename(columns={"id": "key"}), id="key")
    assert updated.entities.id[-3:].tolist() == rows.id[:3].tolist()


def test_one_id_is_split_off_like_a_list_of_it(job):
    row = job.links.id_a[0]
    assert groups(job.split(row)) == groups(job.split([row, row])) != groups(job)
    assert groups(job.split(row).split(row)) == groups(job.split(row))


def test_editing_the_summary_leaves_the_job_as_it_was(job):
    job.summary["counts"].clear()
    assert job.summary["counts"]["rows_a"] == 120


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda job: job.join(*[job.merged.entity_id[0]] * 2), "in one entity already"),
        (lambda job: job.join(1, 2), "no entity 1"),
        (lambda job: job.change(merge_rules=["longest"]), "merge_rules"),
        (lambda job: job.change(merge_rules={"phone": "newest:surname"}), "holds no dates"),
        (lambda job: job.change(columns=3), "no column '3'"),
        (lambda job: job.change(never_link=3), "'3'"),
        (lambda job: job.review(job.links), "id_a, id_b and verdict"),
    ],
)
def test_misuse_is_refused_with_its_cause(job, misuse, cause):
    with pytest.raises(linkwright.InputError, match=cause):
        misuse(job)
