"""Every metric, blocker, rule and method on three files, of which the first lacks a column."""

from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest

from linkwright import pipeline
from linkwright.candidates import BLOCKERS
from linkwright.candidates.union import candidate_pairs
from linkwright.compare.by_metric import comparison_vectors
from linkwright.core.pairs import Pairs
from linkwright.errors import InputError
from linkwright.methods import METHODS
from linkwright.metrics import METRICS
from linkwright.rules.conditions import Rules
from linkwright.spec import Spec
from linkwright.synth.people import generate
from linkwright.tables.table import Table
from tests.engine.methods.tolerance_jobs import scores_of, settled, table

FILES = (
    table([("Annabel", "Rye"), ("Roberto", "Ely"), ("Annabel", "Rye")], ["name", "town"]),
    table([("Annabel", "Rye", "555"), ("Cyrille", "Ayr", "777")], ["Name", "town", "code"]),
    table([("777", "Cyrille", "Ayr"), ("777", "Roberto", "Ely")], ["code", "name", "town"]),
)
NAMESAKES = {(0, 2), (0, 3), (2, 3), (1, 6), (4, 5)}
SOURCE = "aaabbcc"
UNIQUE = ["", "a", "b", "ac", "abc"]


def as_set(pairs):
    return set(zip(pairs.left.tolist(), pairs.right.tolist(), strict=True))


def in_scope(unique):
    pairs = combinations(range(len(SOURCE)), 2)
    return {(i, j) for i, j in pairs if SOURCE[i] != SOURCE[j] or SOURCE[i] not in unique}


def test_a_column_that_two_files_have_is_compared():
    _, spec = settled(*FILES, table([("Zed", "1")], ["name", "own"]))
    assert [[column.names_in(source) for source in range(4)] for column in spec.columns] == [
        [("name",), ("Name",), ("name",), ("name",)],
        [("town",), ("town",), ("town",), ()],
        [(), ("code",), ("code",), ()],
    ]


@pytest.mark.parametrize("metric", [metric.name for metric in METRICS])
@pytest.mark.full
def test_a_column_that_a_file_lacks_is_missing_in_its_pairs(metric):
    found = comparison_vectors(*settled(*FILES, metric=metric), np.array([0, 4]), np.array([3, 5]))
    assert found.missing[:, 2].tolist() == [True, False]
    assert found.agrees.tolist() == [[True, True, False], [True, True, True]]


def test_each_file_has_its_own_date_order_and_decimal_mark():
    files = [
        table([("2001-03-20", "1234.5")]),
        table([("20/03/2001", "1,234.50")]),
        table([("03/20/2001", "1.234,50")]),
    ]
    columns = [{"a": "c0", "metric": "date"}, {"a": "c1", "metric": "number"}]
    assert comparison_vectors(*settled(*files, columns=columns), *np.triu_indices(3, 1)).same.all()


@pytest.mark.parametrize("unique", UNIQUE)
@pytest.mark.parametrize("blocker", [blocker.name for blocker in BLOCKERS])
def test_a_blocker_finds_the_equal_rows_in_scope_and_no_pair_outside(blocker, unique):
    inputs, spec = settled(*FILES, blocking=[blocker], unique=list(unique))
    assert NAMESAKES & in_scope(unique) <= as_set(candidate_pairs(inputs, spec)) <= in_scope(unique)


@pytest.mark.parametrize("unique", UNIQUE)
def test_the_tolerance_method_gives_each_pair_in_scope_its_level(unique):
    scores = scores_of(*settled(*FILES, metric="exact", level=0, unique=list(unique)))
    assert as_set(scores) == in_scope(unique)
    assert scores.histogram.pairs.sum() == len(in_scope(unique))
    assert as_set(Pairs(scores.left, scores.right)[scores.score > 0.5]) == NAMESAKES & in_scope(unique)


@pytest.mark.parametrize("columns", [[], ["name"]])
def test_a_rule_may_name_a_column_that_a_file_lacks(columns):
    inputs, spec = settled(*FILES, columns=columns)
    rules = Rules.read(inputs, spec, "code + name similar")
    assert as_set(rules.candidates()) == {(4, 5), (4, 6), (5, 6)}
    assert as_set(rules.candidates()[rules.met(rules.candidates())]) == {(4, 5)}
    with pytest.raises(InputError, match="no column"):
        Rules.read(inputs, spec, "phone")


@pytest.mark.parametrize("method", [method.name for method in METHODS if method.uses_metrics])
@pytest.mark.full
def test_a_method_links_three_files_of_people(method):
    made = generate(450, seed=1, households=False)
    cells = made.table.cells.append_column("who", pa.array(map(str, made.entities), pa.large_string()))
    parts = cells[:150].drop_columns("postcode"), cells[150:300], cells[300:]
    spec = Spec(method=method, id_a="id", truth_column="who")
    inputs = pipeline.load(spec, *(Table(name, part) for name, part in zip("abc", parts, strict=True)))
    entity = pipeline.run(inputs, spec).decided.entity
    found = {(i, j) for i, j in combinations(range(len(entity)), 2) if entity[i] == entity[j]}
    true = as_set(inputs.truth)
    assert 2 * len(found & true) / (len(found) + len(true)) > 0.93
