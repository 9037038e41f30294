import json
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

import linkwright
from linkwright.cli.mutate import mutate
from linkwright.core.pairs import Pairs
from linkwright.evaluate.truth import read_truth
from linkwright.synth.labelled_tables import labelled
from linkwright.synth.look_alikes import LookAlikes
from linkwright.synth.mutation import mutated
from linkwright.synth.people import generate
from linkwright.tables.write import write_csv
from tests.engine.scored import concluded, named, table


def test_look_alikes_are_expanded_to_every_pair_of_their_rows():
    rng = np.random.default_rng(0)
    group, paired = rng.integers(12, size=12), Pairs.of(*rng.integers(12, size=(2, 6)))
    one, other = rng.integers(12, size=20), rng.integers(12, size=30)
    near = {frozenset(pair) for pair in zip(paired.left, paired.right, strict=True)}
    expected = [
        (i, j)
        for (i, x), (j, y) in product(enumerate(one), enumerate(other))
        if x != y and (group[x] == group[y] or {group[x], group[y]} in near)
    ]
    assert sorted(zip(*LookAlikes(group, paired).between(one, other), strict=True)) == expected


def test_an_unknown_pair_is_neither_right_nor_wrong():
    truth = table("id_a,id_b,match\na,b,yes\nc,d,Unknown\nb,a,unknown")
    summary = concluded(named(*"abcdef"), pairs={"ab": 0.9, "cd": 0.9, "ef": 0.9}, truth=truth).summary
    for measured in summary["accuracy"].values():
        assert (measured["precision"], measured["recall"]) == (0.5, 1)
    assert (summary["stats"]["false_positives"][0], summary["stats"]["total_non_matches"][0]) == (1, 13)
    assert (summary["counts"]["unknown_pairs"], summary["counts"]["unknown_links"]) == (1, 1)


def test_a_row_whose_id_is_unknown_keeps_its_partners(tmp_path):
    (tmp_path / "truth.json").write_text(json.dumps({"unknown": ["m1"]}))
    assert read_truth(tmp_path / "truth.json").cells.to_pylist() == [{"id_a": "unknown", "id_b": "m1"}]


@pytest.mark.parametrize("method", ["auto", "tolerance"])
@pytest.mark.full
def test_a_lists_own_duplicates_do_not_count_against_a_method(tmp_path, method):
    people = generate(400, seed=3, duplicates=0.5)
    write_csv(people.table.cells, tmp_path / "a.csv")
    CliRunner().invoke(mutate, [str(tmp_path / "a.csv"), "id", str(tmp_path / "b"), "200:2:1"])
    files = (tmp_path / "a.csv", tmp_path / "b.csv")
    summary = linkwright.link(*files, id="id", method=method, truth=tmp_path / "b.oracle.json").summary
    full_truth = mutated(people, ["200:2:1"]).truth().to_pandas()
    real = linkwright.link(*files, id="id", method=method, truth=full_truth, level=summary["level"]).summary
    assert summary["counts"]["unknown_links"] > 50
    assert summary["accuracy"]["links"]["precision"] > real["accuracy"]["links"]["precision"] - 0.03
    stats = summary["stats"]
    assert stats["true_negatives"][0] >= 0
    at_level = stats["level"].index(summary["level"])
    assert stats["precision"][at_level] == pytest.approx(summary["accuracy"]["links"]["precision"], abs=0.03)


def test_unknown_pairs_stay_unknown_when_a_mutated_list_is_mutated_again():
    source = labelled(named("a", "b", "c"), "id", table("id_a,id_b,match\na,b,unknown"))
    files = mutated(source, ["3:0:1"])
    copy_of = dict(zip(files.b.table.cells["name"].to_pylist(), files.b.ids.to_pylist(), strict=True))
    assert files.oracle()["unknown"] == {"a": [copy_of["Name b"]], "b": [copy_of["Name a"]]}
    assert files.together(0).truth()["match"].to_pylist() == ["yes"] * 3 + ["unknown"] * 4
