import numpy as np
import pytest

from linkwright import InputError, pipeline
from linkwright.core.scores import Histogram
from linkwright.evaluate.profit import best_levels, read_stats
from linkwright.evaluate.stats import add_histograms, stats_table
from linkwright.evaluate.truth import read_truth
from linkwright.spec import Spec
from linkwright.tables.read import read_table
from tests.engine.scored import concluded, groups, lines, named, table
from tests.paths import SHARED

PUBLISHED = SHARED / "reference/tables"
HISTOGRAM = Histogram(np.array([0.25, 0.5, 1]), np.array([70, 10, 6]), np.array([1, 2, 6]))


def true_pairs(a, b=None, truth=None, **settings):
    inputs = pipeline.load(Spec(id_a="id", **settings), *([a] if b is None else [a, b]), truth=truth)
    ids = inputs.ids.to_pylist()
    return [ids[x] + ids[y] for x, y in zip(inputs.truth.left, inputs.truth.right, strict=True)]


def test_a_stats_row_counts_the_pairs_at_or_above_its_level():
    stats = stats_table(HISTOGRAM, matches=10, pair_count=110).to_pylist()
    assert [row["level"] for row in stats] == [0, 0.25, 0.5, 1]
    expected = {
        "level": 0.5, "comp_specificity": 0.08, "false_negatives": 2, "false_positives": 8,
        "sensitivity": 0.8, "specificity": 0.92, "total_matches": 10, "total_non_matches": 100,
        "true_negatives": 92, "true_positives": 8, "precision": 0.5, "match_rate": 1.6, "f1": 16 / 26,
    }  # fmt: skip
    assert list(stats[2]) == list(expected)
    assert stats[2] == pytest.approx(expected)


def test_a_true_pair_that_was_never_compared_is_missed_at_every_level():
    assert stats_table(HISTOGRAM, matches=10, pair_count=110)["false_negatives"][0].as_py() == 1


def test_without_truth_the_stats_are_the_pairs_per_level():
    expected = {"level": [0, 0.25, 0.5, 1], "pairs": [0, 70, 10, 6], "links": [86, 86, 16, 6]}
    assert stats_table(HISTOGRAM).to_pydict() == expected


def test_shards_histograms_add_up_level_by_level():
    total = add_histograms([HISTOGRAM, Histogram(np.array([0.5, 0.75]), np.array([1, 2]), np.array([0, 2]))])
    assert [each.tolist() for each in vars(total).values()] == [
        [0.25, 0.5, 0.75, 1],
        [70, 11, 2, 6],
        [1, 2, 2, 6],
    ]


def test_profit_per_link_and_by_rates_can_choose_different_levels():
    chosen = best_levels(stats_table(HISTOGRAM, 10, 110), penalty=1, reward=1)
    assert {name: (best.level, best.profit) for name, best in chosen.items()} == {
        "per_link": (1, 6),
        "rates": (0.5, 0),
        "counts": (0.5, 0),
    }


def test_nothing_is_linked_when_no_level_earns_anything():
    assert best_levels(stats_table(HISTOGRAM, 10, 110), penalty=1, reward=0)["per_link"].level is None


@pytest.mark.skipif(not PUBLISHED.exists(), reason="The published tables are not beside the project.")
def test_the_profit_lines_are_the_published_ones():
    chosen = best_levels(read_stats(read_table(PUBLISHED / "profit_a.csv")), penalty=7, reward=2)
    assert tuple(vars(chosen["rates"].line).values()) == pytest.approx((3.5, 0.000381, 0.99), abs=1e-6)
    assert tuple(vars(chosen["counts"].line).values()) == pytest.approx((0.007014, 19, 99), abs=1e-6)
    assert (chosen["per_link"].level, chosen["per_link"].profit, chosen["rates"].profit) == (0.75, 186, 65)


def test_an_oracle_keeps_its_ids_as_written(tmp_path):
    (tmp_path / "t.json").write_text('{"00": ["x", 7], "1": "y", "1": []}')
    assert true_pairs(named("00", "1"), named("x", "7", "y"), read_truth(tmp_path / "t.json")) == [
        "00x",
        "007",
        "1y",
    ]


@pytest.mark.parametrize("text", ["[1, 2]", '{"a": [{"b": 1}]}', '{"a": ', '{"a": [null]}'])
def test_json_of_another_shape_is_refused(tmp_path, text):
    (tmp_path / "t.json").write_text(text)
    with pytest.raises(InputError, match=r"t\.json"):
        read_truth(tmp_path / "t.json")


def test_two_copies_of_one_row_are_a_true_pair_in_a_dedupe():
    assert true_pairs(named(*"abcd"), truth=table("id_a,id_b\nb,a\na,c\na,b")) == ["ab", "ac", "bc"]


def test_an_unknown_id_in_the_truth_is_named():
    with pytest.raises(InputError, match=r"t\.csv, pair 2: id_b 'q' is not an id in a\.csv, nor are 1 more"):
        true_pairs(named(*"ab"), truth=table("id_a,id_b\na,b\na,q\nb,r", "t.csv"))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"kind": "merge"}, ["ax", "ay", "bx", "by"]),
        ({"kind": "update"}, ["ax", "ay", "bx", "by", "xy"]),
        ({"kind": "update", "merge_master": True}, ["ab", "ax", "ay", "bx", "by", "xy"]),
    ],
)
def test_a_truth_column_gives_the_pairs_in_scope_and_blanks_match_nothing(settings, expected):
    a, b = table("id,who\na,1\nb,1\nc,"), table("id,who\nx,1\ny,1\nz,")
    assert true_pairs(a, b, truth_column="who", **settings) == expected


def test_truth_never_moves_the_cut_off_of_probabilities():
    result = concluded(named(*"abcd"), pairs={"ab": 0.6, "cd": 0.3}, truth=table("id_a,id_b\nc,d"))
    assert (result.summary["level"], groups(result)) == (0.5, ["a b"])
    assert result.summary["accuracy"]["links"] == {"precision": 0, "recall": 0, "f1": 0}
    assert {row["level"]: row["true_positives"] for row in lines(result, "stats")}.items() >= {
        0.3: 1,
        0.35: 0,
    }.items()


def test_accuracy_is_estimated_from_the_probabilities():
    summary = concluded(named(*"abcdef"), pairs={"ab": 1, "cd": 0.6, "ef": 0.4}).summary
    matches = 2 + 2 * (0.6 * 0.4 + 0.4 * 0.6)  # With those that the two doubtful pairs suggest were not kept.
    assert summary["estimate"] == pytest.approx(
        {"precision": 0.8, "recall": 1.6 / matches, "f1": 3.2 / (2 + matches), "profit": 1.2}
    )
    at_half = summary["estimates"]["level"].index(0.5)
    assert summary["estimates"]["comp_specificity"][at_half] == pytest.approx(0.4 / (15 - matches))
