import numpy as np
import pytest

import linkwright
from linkwright.review.sample import check, draw
from linkwright.synth.people import generate
from tests.core.jobs import answers, concluded, named


def population(rng, pairs, shape, distort):
    score = rng.beta(*shape, pairs)
    return score, rng.random(pairs) < distort(score)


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
    rng, covered = np.random.default_rng(1), []
    for _ in range(300):
        score, match = population(rng, pairs, shape, distort)
        linked = score >= 0.5
        sample = draw(score, linked, rng.random(pairs))
        checked = check(sample, {pair: bool(match[pair]) for pair in sample.drawn})
        right = np.sum(match & linked)
        true = (
            (checked.precision, right / linked.sum()),
            (checked.recall, right / match[score >= sample.floor].sum()),
        )
        covered.append([found.low <= value <= found.high for found, value in true])
    assert np.mean(covered, axis=0) == pytest.approx([0.96, 0.96], abs=0.035)


def test_a_sample_of_every_pair_gives_the_exact_figures():
    sample = draw(np.array([0.9, 0.8, 0.7, 0.2]), np.array([True, True, True, False]), np.arange(4))
    checked = check(sample, {0: True, 1: True, 2: False, 3: True})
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
