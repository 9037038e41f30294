"""Scoring pairs of new records with a finished job."""

import numpy as np
import pytest

import linkwright
from linkwright import InputError
from linkwright.synth.people import generate, generate_two


def rows_with(frame, ids):
    return frame.set_index("id").loc[ids].reset_index()


@pytest.fixture(scope="module", params=["dedupe", "merge", "three files"])
def linked(request):
    """A job, its links from the first file to the last, and the two rows of each."""
    if request.param == "dedupe":
        frames = [generate(400, seed=1).table.cells.to_pandas()]
    else:
        two = generate_two(250, 250, seed=1)
        a, b = two.a.table.cells.to_pandas(), two.b.table.cells.to_pandas()
        frames = [a, b] if request.param == "merge" else [a, b[:100], b[100:].drop(columns="phone")]
    job, last = linkwright.link(*frames, id="id"), "abc"[len(frames) - 1]
    links = job.links.query("source_a == 'a' and source_b == @last")
    return job, links, rows_with(frames[0], links.id_a), rows_with(frames[-1], links.id_b), ("a", last)


@pytest.mark.full
def test_a_pair_has_one_probability_alone_in_a_batch_and_in_the_jobs_links(linked):
    job, links, left, right, like = linked
    batch = job.score_pairs(left, right, like=like)
    assert len(batch) > 40
    np.testing.assert_allclose(batch, links.probability, atol=1e-6)
    for pair in (0, len(batch) // 2, len(batch) - 1):
        assert job.score_pairs(left[pair : pair + 1], right[pair : pair + 1], like=like)[0] == batch[pair]


def test_records_that_the_job_never_saw_are_scored(linked):
    job = linked[0]
    new = generate(20, seed=9, duplicates=0, households=False).table.cells.to_pandas()
    assert job.score_pairs(new, new).min() > 0.99
    assert job.score_pairs(new, new[::-1]).max() < 0.01
    assert len(job.score_pairs(new[:0], new[:0])) == 0


def test_pairs_that_do_not_fit_the_job_are_refused(linked):
    job, _, left, _, _ = linked
    with pytest.raises(InputError, match="have 2 and 3 rows"):
        job.score_pairs(left[:2], left[:3])
    with pytest.raises(InputError, match="surname"):
        job.score_pairs(left.drop(columns="surname"), left)
    with pytest.raises(InputError, match="no file 'z'"):
        job.score_pairs(left, left, like=("a", "z"))


def test_a_method_without_a_fitted_pipeline_says_so_and_gives_its_score_as_the_probability():
    people = generate(60, seed=1).table.cells.to_pandas()
    job = linkwright.link(people, id="id", method="tolerance", level=0.6)
    assert len(job.links)
    assert job.links.probability.equals(job.links.score)
    with pytest.raises(InputError, match="automatic method"):
        job.score_pairs(people, people)
