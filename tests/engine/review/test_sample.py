import numpy as np
import pytest

import linkwright
from linkwright import pipeline
from linkwright.evaluate.costs import LINK
from linkwright.review.sample import check, draw
from linkwright.spec import Spec
from linkwright.synth.people import generate
from tests.engine.scored import answers, concluded, named


def coverage(score, linked, match):
    """How often, in 400 samples answered by the truth, the intervals of precision and recall hold it."""
    rng, right, covered = np.random.default_rng(1), np.sum(match & linked), []
    for _ in range(400):
        sample = draw(score, linked, rng.random(len(score)))
        checked = check(sample, {pair: bool(match[pair]) for pair in sample.drawn}, len(score))
        true = (checked.precision, right / linked.sum()), (checked.recall, right / match.sum())
        covered.append([found.low <= value <= found.high for found, value in true])
    return np.mean(covered, axis=0)


@pytest.mark.parametrize(
    ("pairs", "shape", "distort"),
    [
        (3000, (0.2, 0.2), lambda p: p),
        (3000, (1, 1), lambda p: p),
        (3000, (0.3, 0.2), lambda p: 0.1 + 0.7 * p),
        (300, (0.5, 0.5), lambda p: p**2),
    ],
    ids=["calibrated", "doubtful", "overconfident", "small"],
)
def test_the_intervals_cover_the_truth_about_95_times_in_100(pairs, shape, distort):
    rng = np.random.default_rng(0)
    score = rng.beta(*shape, pairs)
    assert coverage(score, score >= 0.5, rng.random(pairs) < distort(score)) == pytest.approx(
        [0.96] * 2, abs=0.035
    )


@pytest.mark.parametrize("method", ["tolerance", "auto"])
@pytest.mark.full
def test_the_intervals_cover_the_accuracy_of_a_real_job(method):
    people, spec = generate(3000, seed=5), Spec.parse({"id_a": "id", "method": method})
    decided = pipeline.run(pipeline.load(spec, people.table), spec).decided
    match = people.entities[decided.left] == people.entities[decided.right]
    assert min(coverage(decided.score, decided.decision == LINK, match)) >= 0.925


def test_a_sample_of_every_pair_gives_the_exact_figures():
    sample = draw(np.array([0.9, 0.8, 0.7, 0.2]), np.array([True, True, True, False]), np.arange(4))
    checked = check(sample, {0: True, 1: True, 2: False, 3: True}, 4)
    for found in (checked.precision, checked.recall):
        assert list(vars(found).values()) == pytest.approx([2 / 3] * 3)


def test_answers_to_doubtful_pairs_never_enter_the_estimate():
    rows, pairs = named(*"abcdef"), {"ab": 0.9, "cd": 0.9, "ef": 0.9}
    plain = concluded(rows, pairs=pairs)
    doubts = answers(plain, ("a", "b", "different"), ("c", "d", "different"))
    assert concluded(rows, pairs=pairs, decisions=doubts).summary["checked"] is None
    both = doubts + answers(plain, ("e", "f", "same"), reason="sample")
    checked = concluded(rows, pairs=pairs, decisions=both).summary["checked"]
    assert (checked["answered"], checked["drawn"], checked["precision"]["value"]) == (1, 3, 1)


def test_a_tolerance_jobs_accuracy_can_be_checked_with_a_sheet():
    people = generate(1500, seed=2)
    truth = people.truth().to_pandas()
    linkage = linkwright.link(
        people.table.cells.to_pandas(), id="id", method="tolerance", level=0.75, truth=truth
    )
    sheet, true = linkage.table("to_check"), set(truth.itertuples(index=False, name=None))
    sheet["verdict"] = [
        "same" if pair in true else "different" for pair in zip(sheet.id_a, sheet.id_b, strict=True)
    ]
    answered = linkage.review(sheet)
    checked, real = answered.summary["checked"], linkage.summary["accuracy"]["links"]
    assert (checked["answered"], len(answered.table("to_check"))) == (100, 0)
    assert checked["precision"]["low"] <= real["precision"] <= checked["precision"]["high"]
    assert "never compared" in checked["cannot_see"]
