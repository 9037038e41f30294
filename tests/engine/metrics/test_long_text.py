"""Jobs on long text are estimated by the alignments that they need, and can be cancelled part-way."""

import random
import threading
import time
from concurrent.futures import CancelledError

import numpy as np
import pyarrow as pa
import pytest

from linkwright import pipeline
from linkwright.compare.by_metric import compare_rows, decode, encode
from linkwright.compare.cost import pair_cost
from linkwright.core import threads
from linkwright.metrics import METRICS, atomic, tokens
from linkwright.metrics import character_based as spelling
from linkwright.spec import Spec
from linkwright.tables.cells import TEXT
from linkwright.tables.table import Table


def texts(count, length):
    rng = random.Random(length)
    return ["".join(rng.choices("abcdefghijklmnop    ", k=length)) for _ in range(count)]


def job(cells, metric, method="tolerance", **settings):
    spec = Spec.parse({"method": method, "metric": metric, **settings})
    inputs = pipeline.load(spec, Table("notes.csv", pa.table({"notes": pa.array(cells, TEXT)})))
    return inputs, pipeline.resolve_spec(inputs, spec)


def seconds(cells, metric, **settings):
    """The estimate where every pair must be aligned. At a low threshold, no screen drops any."""
    if metric in ("smith-waterman", "affine-gap", "damerau", "soft-tfidf"):
        metric = {"name": metric, "parameters": {"threshold": 500 if metric == "damerau" else 0.2}}
    return pipeline.plan(*job(cells, metric, **settings)).facts["seconds"]


@pytest.mark.parametrize("metric", ["smith-waterman", "affine-gap", "damerau", "soft-tfidf"])
@pytest.mark.parametrize("settings", [{}, {"blocking": ["full"], "method": "kmeans"}])
def test_the_estimate_allows_a_nanosecond_for_each_pair_of_characters(metric, settings):
    characters = 60 * 59 / 2 * 1000**2
    assert 1e-9 < seconds(texts(60, 1000), metric, **settings) / characters < 1e-8


@pytest.mark.parametrize("metric", ["smith-waterman", "affine-gap"])
def test_unrelated_long_texts_are_not_aligned(metric, monkeypatch):
    cells = texts(10, 1000)
    inputs, spec = job([*cells, cells[0][:-40] + " and so on"], metric)
    job_plan, comparer, aligned = pipeline.plan(inputs, spec), METRICS[metric].comparer, []
    compare = comparer.compare
    monkeypatch.setattr(comparer, "compare", lambda self, x, y: aligned.extend(x != y) or compare(self, x, y))
    assert pipeline.compare(spec, job_plan, 0).histogram.pairs[-1] == 1
    assert 1 <= sum(aligned) <= 4
    cost = pair_cost(inputs, spec)
    assert cost.in_grid < cost.alone / 10


def test_a_few_long_cells_count_though_most_are_empty():
    assert seconds(texts(20, 5000) + [""] * 2000, "smith-waterman") > 20 * 19 / 2 * 5000**2 * 1e-9


def test_a_long_value_that_many_rows_repeat_counts_once():
    assert seconds(texts(3, 1000) * 20, "smith-waterman") < seconds(texts(60, 1000), "smith-waterman") / 10


@pytest.mark.parametrize("metric", [metric.name for metric in METRICS if metric.growth])
def test_a_comparison_under_way_stops_when_the_job_is_cancelled(metric, monkeypatch):
    monkeypatch.setattr(threads, "_REPORT_SECONDS", 0.001)
    inputs, spec = job(texts(10, 100), metric)
    columns = decode(encode(inputs, spec), spec)
    started, endings = threading.Event(), []

    def compare_once_cancelled(pairs):
        started.set()
        while not any(is_cancelled() for is_cancelled in threads._checks()):
            time.sleep(0.001)
        try:
            compare_rows(columns, *pairs)
        except CancelledError:
            endings.append("stopped")

    def cancel(done):
        started.wait()
        raise InterruptedError

    with pytest.raises(InterruptedError):
        list(threads.in_turn(compare_once_cancelled, [np.triu_indices(10, 1)], cancel))
    assert endings == ["stopped"]


@pytest.mark.parametrize("metric", ["smith-waterman", "affine-gap", "qgram", "atomic"])
def test_similarities_are_the_same_in_batches_of_any_size(metric, monkeypatch):
    inputs, spec = job(texts(10, 100), metric)
    columns, pairs = decode(encode(inputs, spec), spec), np.triu_indices(10, 1)
    whole = compare_rows(columns, *pairs, graded=True).similarity
    monkeypatch.setattr(spelling, "_MAX_ALIGNED", 25_000)
    for module in (tokens, atomic):
        monkeypatch.setattr(module, "MAX_TOKENS", 100)
    assert (compare_rows(columns, *pairs, graded=True).similarity == whole).all()
