import numpy as np
import pandas as pd
import pytest

import linkwright
from linkwright.synth.people import generate

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def sparse():
    """People with many empty cells, and some rows that hold next to nothing."""
    rows = generate(300, seed=3).table.cells.to_pandas()
    cells = rows.columns[1:]
    rows[cells] = rows[cells].mask(np.random.default_rng(1).random(rows[cells].shape) < 0.35, "")
    rows.loc[:5, cells] = ""
    rows.loc[:3, "given_name"] = "John"
    return rows


@pytest.mark.parametrize("settings", [{}, {"method": "tolerance", "level": 0.75}], ids=["auto", "tolerance"])
@pytest.mark.parametrize("id", ["id", None])
def test_updating_with_a_file_that_the_list_holds_changes_nothing(sparse, id, settings):
    rows = sparse if id else sparse.drop(columns="id")
    first, second = rows[::2], rows[1::2]
    job = linkwright.link(first, id=id, **settings).update(second)
    merged = job.merged
    for again in (second.sample(frac=1, random_state=0), first):
        job = job.update(again)
        pd.testing.assert_frame_equal(job.merged, merged)
        assert [job.summary["changes"][change] for change in ("added", "review", "changed")] == [0, 0, 0]


def test_it_changes_nothing_when_only_the_saved_merged_list_is_given(sparse, tmp_path):
    rows = sparse.drop(columns="id")
    first = linkwright.link(rows)
    first.save(tmp_path)
    pd.testing.assert_frame_equal(
        linkwright.link(tmp_path / "merged.csv", rows, kind="update").merged, first.merged
    )


def test_near_empty_rows_are_not_added_again_beside_someone_who_is_new(sparse):
    rows = sparse.drop(columns="id")
    job = linkwright.link(rows)
    newcomer = pd.DataFrame([dict.fromkeys(rows, "") | {"given_name": "Xiomara", "surname": "Quispe"}])
    entities = job.update(pd.concat([rows, newcomer])).entities.query("source == 'b'").entity_id
    assert entities[:6].tolist() == job.entities.entity_id[:6].tolist()
    assert entities.iloc[-1] not in set(job.merged.entity_id)


def test_someone_taken_off_the_list_is_added_again_and_not_given_to_a_look_alike(tmp_path):
    rows = generate(60, seed=1, duplicates=0).table.cells.to_pandas()
    job = linkwright.link(rows, id="id")
    job.save(tmp_path)
    job.merged[1:].to_csv(tmp_path / "merged.csv", index=False)
    again = linkwright.link(tmp_path / "merged.csv", rows, kind="update", id_b="id")
    assert again.summary["changes"]["added"] == 1
