import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright import pipeline
from linkwright.compare.by_metric import comparison_vectors
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope
from linkwright.errors import InputError
from linkwright.evaluate.stats import add_histograms
from linkwright.methods.tolerance import steps
from linkwright.methods.tolerance.cost import estimate
from linkwright.metrics import METRICS
from linkwright.metrics.normalisation import normalise
from linkwright.models.tolerance import kept
from linkwright.progress import Progress
from linkwright.synth.people import generate
from tests.engine.methods.tolerance_jobs import scores_of, settled, table
from tests.engine.metrics.plain import PLAIN
from tests.engine.metrics.strategies import CELLS, choices


def plain_levels(inputs, spec):
    """The level of every pair in scope, one pair and one column at a time."""
    pairs = [
        (i, j)
        for i, j in combinations(range(inputs.scope.rows), 2)
        if spec.kind == "dedupe"
        or (j >= len(inputs.tables[0]) and (spec.kind == "update" or i < len(inputs.tables[0])))
    ]
    metric, chosen = METRICS[spec.metric.name], spec.metric.parameters
    columns = [[normalise(cell) for cell in inputs.cells(column).to_pylist()] for column in spec.columns]
    # Numbers, dates and places have no plain twin: worked values check their pairwise form.
    pairwise = comparison_vectors(inputs, spec, *np.array(pairs).T).agrees
    levels = {}
    for number, (i, j) in enumerate(pairs):
        verdicts = [
            PLAIN[metric.name](c[i], c[j], chosen, c)[1] if metric.name in PLAIN else pairwise[number, place]
            for place, c in enumerate(columns)
            if c[i] and c[j]
        ]
        comparable = max(len(verdicts), math.ceil(len(columns) / 2))
        levels[i, j] = Fraction(int(sum(verdicts)), comparable if spec.missing == "skip" else len(columns))
    return levels


def as_dict(scores):
    return dict(zip(zip(scores.left.tolist(), scores.right.tolist(), strict=True), scores.score, strict=True))


def counted(histogram, counts):
    return {level: count for level, count in zip(histogram.levels, counts, strict=True) if count}


@pytest.mark.parametrize("missing", ["skip", "disagree"])
@pytest.mark.parametrize("kind", ["merge", "dedupe", "update"])
@pytest.mark.parametrize("name", [metric.name for metric in METRICS])
@settings(max_examples=5, derandomize=True, deadline=None)
@given(data=st.data(), width=st.integers(1, 5), tile=st.tuples(st.integers(1, 6), st.integers(2, 6)))
@pytest.mark.full
def test_the_kernel_equals_a_plain_loop(name, kind, missing, data, width, tile):
    rows = st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=2, max_size=4).map(table)
    a, b = data.draw(rows), None if kind == "dedupe" else data.draw(rows)
    inputs, spec = settled(a, b, kind=kind, missing=missing, metric=data.draw(choices(name)))
    expected = {pair: float(level) for pair, level in plain_levels(inputs, spec).items()}
    true = list(expected)[::3]
    with patch.multiple(steps, _TILE=tile, _SHARD_SECONDS=1e-12):
        scores = scores_of(replace(inputs, truth=Pairs.of(*np.array(true).T)), spec)
    assert as_dict(scores) == expected
    assert counted(scores.histogram, scores.histogram.pairs) == Counter(expected.values())
    assert counted(scores.histogram, scores.histogram.true_pairs) == Counter(map(expected.get, true))


@pytest.mark.parametrize(("kind", "columns"), [("merge", 8), ("dedupe", 17), ("update", 3)])
def test_tiles_many_words_wide_equal_a_plain_loop(kind, columns, monkeypatch):
    rows = np.random.default_rng(0).choice(["", "a", "b", "b"], (200, columns)).tolist()
    sides = [rows] if kind == "dedupe" else [rows[:70], rows[70:]]
    inputs, spec = settled(*map(table, sides), kind=kind, metric="exact")
    monkeypatch.setattr(steps, "_TILE", (100, 150))
    expected = {pair: float(level) for pair, level in plain_levels(inputs, spec).items()}
    assert as_dict(scores_of(inputs, spec)) == expected


@pytest.fixture(scope="module")
def people():
    listed = generate(600, seed=1)
    return settled(listed.table, None, None, id_a="id")


def test_the_best_whole_levels_are_kept_whatever_the_shards_and_threads(people, monkeypatch):
    monkeypatch.setattr(steps, "KEPT", 10**6)
    everything = as_dict(scores_of(*people))
    monkeypatch.setattr(steps, "KEPT", 2000)
    whole = scores_of(*people)
    assert 0 < len(whole.left) <= 2000
    assert as_dict(whole) == {pair: level for pair, level in everything.items() if level >= whole.kept_from}
    monkeypatch.setattr(steps, "_TILE", (90, 130))
    monkeypatch.setattr(steps, "_SHARD_SECONDS", 1e-4)
    assert pipeline.plan(*people).shards > 3
    for threads in "13":
        monkeypatch.setenv("LINKWRIGHT_THREADS", threads)
        sharded = scores_of(*people)
        assert list(as_dict(sharded).items()) == list(as_dict(whole).items())
        assert (sharded.level, sharded.kept_from) == (whole.level, whole.kept_from)
        assert sharded.outcomes == whole.outcomes


def test_the_shards_histograms_add_up_to_the_whole(people, monkeypatch):
    monkeypatch.setattr(steps, "_TILE", (90, 130))
    monkeypatch.setattr(steps, "_SHARD_SECONDS", 1e-4)
    plan = pipeline.plan(*people)
    total = add_histograms(pipeline.compare(people[1], plan, n).histogram for n in range(plan.shards))
    assert total.pairs.tolist() == scores_of(*people).histogram.pairs.tolist()
    assert total.pairs.sum() == plan.comparisons == 600 * 599 // 2


def test_a_low_level_widens_what_is_kept(people, monkeypatch):
    monkeypatch.setattr(steps, "KEPT", 2000)
    scores = scores_of(people[0], people[1].replace(level=0.1429))
    assert len(scores.left) == scores.histogram.pairs[scores.histogram.levels >= 1 / 7].sum() > 2000


@pytest.fixture
def copies(people):
    cells = people[0].tables[0].cells
    return settled(
        replace(people[0].tables[0], cells=cells.take([0] * 100 + list(range(1, 400))).drop(["id"]))
    )


def test_the_estimated_level_is_kept_even_when_identical_rows_crowd_it(copies, monkeypatch):
    monkeypatch.setattr(steps, "KEPT", 10)
    scores = scores_of(*copies)
    assert len(scores.left) == scores.histogram.pairs[scores.histogram.levels >= scores.level].sum() >= 4950


def test_more_links_than_can_be_kept_are_refused_and_never_cut_short(copies, monkeypatch):
    for module in (kept, steps):
        monkeypatch.setattr(module, "MAX_KEPT", 3000)
    with pytest.raises(InputError, match=r"pairs reach level 1, and a job can keep at most 3,000"):
        scores_of(copies[0], copies[1].replace(level=1))


def test_blocking_compares_only_the_candidates(people):
    inputs, spec = people
    inputs = replace(inputs, truth=generate(600, seed=1).pairs())
    blocked = scores_of(inputs, spec.replace(blocking=["sorted-neighbourhood"]))
    assert blocked.histogram.pairs.sum() == blocked.comparisons == len(blocked.left) < inputs.scope.pair_count
    assert blocked.histogram.true_pairs.sum() == inputs.truth.contains(blocked.left, blocked.right).sum()
    assert as_dict(blocked).items() <= as_dict(scores_of(inputs, spec.replace(level=0))).items()


def test_each_column_can_have_its_own_metric_and_names():
    a = table([["Smith", "Anne", "York", "", "7"]], ["last", "first", "town", "phone", "age"])
    b = table([["Smyth", "Anna", "YORK", "1", "9"]], ["family", "first", "town", "phone", "age"])
    columns = [{"a": "last", "b": "family", "metric": "soundex"}, "first", "town", "phone"]
    scores = scores_of(*settled(a, b, columns=[*columns, {"a": "age", "metric": "number"}]))
    assert scores.score.tolist() == [3 / 4]
    assert scores.outcomes.to_pylist() == [
        {"last": "similar", "first": "similar", "town": "same", "phone": "missing", "age": "differs"}
    ]


def test_by_default_the_columns_named_alike_are_compared_without_ids_and_truth():
    a = table([["1", "x", "y", "z"]], ["id", "Given Name", "only_a", "who"])
    b = table([["1", "x", "z", "2"]], ["key", "given_name", "who", "id"])
    _, spec = settled(a, b, id_a="id", id_b="key", truth_column="who")
    assert [(column.a, column.b) for column in spec.columns] == [(("Given Name",), ("given_name",))]


def test_files_with_no_column_in_common_are_refused():
    with pytest.raises(InputError, match="no column name in common"):
        settled(table([["1", "x"]], ["id", "name"]), table([["1", "x"]], ["id", "nom"]), id_a="id")


def test_one_row_has_no_pairs():
    scores = scores_of(*settled(table([["x"]])))
    assert (len(scores.left), scores.comparisons, scores.level) == (0, 0, None)


def test_all_pairs_of_two_million_row_files_are_refused_with_the_way_out(people):
    inputs, spec = people
    huge = Scope((10**6, 10**6), (False, False))
    assert estimate(inputs.scope, spec, inputs).refusal is None
    assert "1,000,000,000,000 pairs" in estimate(huge, spec, inputs).refusal
    with pytest.raises(InputError, match="Use the automatic method"):
        pipeline.plan(replace(inputs, scope=huge), spec)


def test_raising_from_progress_cancels_the_comparison(people, monkeypatch):
    class Cancelling(Progress):
        def advance(self, done, doing):
            if done > 0.2:
                raise InterruptedError

    monkeypatch.setattr(steps, "_TILE", (60, 60))
    with pytest.raises(InterruptedError):
        scores_of(*people, Cancelling())
