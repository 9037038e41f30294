from dataclasses import replace

import numpy as np
import pytest

from linkwright.core.scope import Scope
from linkwright.core.scores import Histogram
from linkwright.evaluate.truth import read_truth
from linkwright.models.tolerance.cutoff import estimate_level
from linkwright.models.tolerance.levels import Levels
from linkwright.spec import Spec
from linkwright.synth.labelled_tables import labelled
from linkwright.synth.mutation import mutated
from linkwright.synth.people import generate
from linkwright.tables.read import read_table
from tests.engine.methods.tolerance_jobs import f1, scores_of, settled, table
from tests.engine.metrics.plain import PLAIN
from tests.paths import SHARED

FEBRL = SHARED / "reference/febrl_a"


@pytest.fixture(scope="module")
def febrl():
    if not FEBRL.exists():
        pytest.skip("The Febrl files are not in ../shared.")
    files = (read_table(FEBRL / f"{side}_500.csv") for side in ("originals", "duplicates"))
    return settled(*files, truth=read_truth(FEBRL / "truth_500.csv"), id_a="rec_id")


def test_febrl_gives_the_known_counts(febrl):
    counts = scores_of(*febrl).histogram
    wrong = counts.pairs - counts.true_pairs
    found = [
        (counts.true_pairs[counts.levels >= x].sum(), wrong[counts.levels >= x].sum())
        for x in (0.25, 0.5, 0.75, 1)
    ]
    assert found == [(500, 58_532), (500, 73), (500, 0), (467, 0)]


@pytest.mark.parametrize("name", PLAIN)
@pytest.mark.full
def test_every_text_metric_links_febrl_at_its_defaults_with_no_truth(febrl, name):
    inputs, spec = febrl
    scores = scores_of(replace(inputs, truth=None), spec.replace(metric=name))
    linked = scores.score >= scores.level
    right = inputs.truth.contains(scores.left[linked], scores.right[linked]).sum()
    assert 2 * right / (linked.sum() + len(inputs.truth)) >= 0.95


def near_the_best(inputs, spec):
    scores = scores_of(inputs, spec)
    return (
        f1(inputs, scores)
        >= max(f1(inputs, replace(scores, level=x)) for x in scores.histogram.levels) - 0.05
    )


@pytest.mark.parametrize("metric", ["edit", "jaro", "soundex"])
def test_the_level_is_near_the_best_among_households(metric):
    people = generate(3000, seed=11)
    inputs, spec = settled(people.table, id_a="id", metric=metric)
    assert near_the_best(replace(inputs, truth=people.pairs()), spec)


def test_the_false_valleys_that_blocking_leaves_are_passed_over():
    people = generate(3000, seed=11)
    inputs, spec = settled(people.table, id_a="id", blocking=["keys"])
    assert near_the_best(replace(inputs, truth=people.pairs()), spec)


def test_a_second_hill_above_a_shallow_valley_is_not_linked():
    # The shape of 100,000 generated people blocked on keys, with errors that give nothing away.
    levels, pairs = np.arange(1, 9) / 8, np.array([105, 1727, 266, 770, 664, 434, 137, 196])
    scores = np.repeat(levels, pairs)
    agrees = np.random.default_rng(0).random((len(scores), 8)).argsort(axis=1) < scores[:, None] * 8
    levels_of_eight, scope = Levels.of(Spec(columns=list("abcdefgh"))), Scope.all_pairs(1000)
    strangers = np.zeros((1000, 8), np.int8)
    assert (
        estimate_level(
            Histogram(levels, pairs), scores, agrees.astype(np.int8), strangers, levels_of_eight, scope
        )
        == 7 / 8
    )


@pytest.mark.parametrize(("mutations", "metric"), [(6, "jaro"), (6, "soundex"), (12, "edit"), (20, "jaro")])
def test_the_level_comes_down_for_damaged_copies(mutations, metric):
    originals = labelled(generate(600, seed=12, duplicates=0, households=False).table, "id")
    files = mutated(originals, [f"300:{mutations}:1"])
    inputs, spec = settled(files.a.table, files.b.table, id_a="id", metric=metric)
    assert near_the_best(replace(inputs, truth=files.pairs()), spec)


def test_a_column_that_two_files_write_differently_does_not_hide_the_matches():
    rows = generate(400, seed=14, duplicates=0, households=False).table.cells
    names = list(zip(*(rows[name].to_pylist() for name in ("address", "city", "sex")), strict=True))
    a, b = (table([[*row, venue] for row in names]) for venue in ("VLDB", "Very Large Data Bases"))
    assert 0.5 < scores_of(*settled(a, b, metric="exact")).level <= 0.75


def test_an_id_that_is_compared_by_oversight_does_not_hide_the_matches():
    people = generate(120, seed=1)
    inputs, spec = settled(people.table)
    assert near_the_best(replace(inputs, truth=people.pairs()), spec)


@pytest.mark.parametrize("rows", [60, 120, 3000])
@pytest.mark.parametrize("metric", ["edit", "jaro", "soundex"])
def test_relatives_in_a_file_with_no_duplicates_are_left_apart(rows, metric):
    scores = scores_of(*settled(generate(rows, seed=13, duplicates=0).table, id_a="id", metric=metric))
    # Twins with nearly the same name agree in every column, and no level can part them.
    assert (scores.score >= (scores.level or 2)).sum() <= rows // 1000


def test_columns_that_cannot_tell_rows_apart_link_nothing_and_say_so():
    scores = scores_of(*settled(table([["mf"[n % 2], "abc"[n % 3]] for n in range(300)]), metric="exact"))
    assert scores.level is None
    assert "nothing was linked" in scores.warnings[0]


def test_two_equal_rows_are_linked():
    assert scores_of(*settled(table([["Ann", "Lee"], ["ann", "lee"]]))).level == 1
