from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

import linkwright
from linkwright.cluster import constraints as module
from linkwright.cluster.constraints import Constraints, LinkGraph
from linkwright.core.pairs import NO_PAIRS, Pairs
from tests.engine.scored import answers, concluded, groups, named
from tests.examples import PEOPLE
from tests.twins import generators, quick, scopes

# The method joined a chain that average linkage would break, since a and d share no pair.
ROWS, ENTITY = named(*"abcdxyz"), [0, 0, 0, 0, 4, 4, 6]
PAIRS = {"ab": 0.8, "bc": 0.6, "cd": 0.8, "xy": 0.7, "yz": 0.3}


def after(*verdicts, **settings):
    decisions = answers(concluded(ROWS, pairs=PAIRS), *verdicts)
    return groups(concluded(ROWS, pairs=PAIRS, entity=ENTITY, decisions=decisions, **settings))


def test_a_method_that_forms_no_entities_is_clustered_by_average_linkage():
    assert groups(concluded(ROWS, pairs=PAIRS)) == ["a b", "c d", "x y"]


@pytest.mark.parametrize(
    ("verdicts", "settings", "expected"),
    [
        ([], {}, ["a b c d", "x y"]),
        ([("a", "b", "same")], {}, ["a b c d", "x y"]),
        ([("x", "y", "different")], {}, ["a b c d"]),
        ([("y", "z", "same")], {}, ["a b c d", "y z"]),
        ([("b", "c", "different")], {}, ["a b", "c d", "x y"]),
        ([], {"level": 0.55}, ["a b c d", "x y"]),
        ([], {"level": 0.65}, ["a b", "c d", "x y"]),
        ([], {"level": 0.1}, ["a b c d", "x y z"]),
    ],
)
def test_only_the_entities_that_are_contradicted_change(verdicts, settings, expected):
    assert after(*verdicts, **settings) == expected


def test_confirming_two_rows_of_an_entity_that_have_no_pair_keeps_it_whole():
    assert after(("a", "d", "same")) == ["a b c d", "x y"]


@quick
@given(generators, scopes)
def test_repairing_what_a_constraint_breaks_equals_clustering_everything_under_it(rng, scope):
    def some_pairs(count):
        pairs = Pairs.of(*rng.integers(scope.rows, size=(2, count)))
        return pairs[scope.contains(pairs.left, pairs.right)]

    pairs = some_pairs(scope.rows)
    graph = LinkGraph(scope, pairs, rng.random(len(pairs)), 0.4, None, rng.permutation(scope.rows))
    free = Constraints(NO_PAIRS, NO_PAIRS, np.zeros(len(scope.sizes), bool))
    entity = graph.entities(free)
    bound = replace(free, cannot_link=some_pairs(3), unique=rng.random(len(scope.sizes)) < 0.3)
    broken = np.flatnonzero(bound.broken_by(entity, scope))
    assert graph.repaired(entity, broken, bound).tolist() == graph.entities(bound).tolist()


def test_the_automatic_method_clusters_once_and_a_split_reopens_only_its_own_rows(monkeypatch, tmp_path):
    clustered, average_linkage = [], module.average_linkage

    def recording(scope, left, right, *rest, **settings):
        clustered.append(set(left) | set(right))
        return average_linkage(scope, left, right, *rest, **settings)

    monkeypatch.setattr(module, "average_linkage", recording)
    (tmp_path / "people.csv").write_text(PEOPLE)
    job = linkwright.link(tmp_path / "people.csv", id="id")
    assert clustered == []
    link = job.links[job.links.decision == "link"].iloc[0]
    job.decide(link.id_a, link.id_b, "different")
    entity = job.entities.set_index("id").entity_id
    assert clustered == [set(np.flatnonzero(entity == entity[link.id_a]))]
