import numpy as np
import pytest

import linkwright
from linkwright.errors import InputError, LevelNotKept
from linkwright.evaluate.costs import cost_actions, intervals, within_bounds
from linkwright.spec import Action, Costs, ErrorBounds
from linkwright.synth.people import generate
from tests.engine.scored import concluded, decided, named

ROWS, PAIRS = named(*"abcdefgh"), {"ab": 0.95, "cd": 0.8, "ef": 0.3, "gh": 0.1}


def starts(actions):
    return {interval.action.name: interval.start for interval in intervals(actions)}


@pytest.mark.parametrize(
    ("review", "expected"),
    [
        (1, {"no link": 0, "review": 0.2, "link": 0.9}),
        (4, {"no link": 0, "link": 2 / 3}),
        (None, {"no link": 0, "link": 2 / 3}),
        (0, {"review": 0}),
    ],
)
def test_the_bands_are_those_of_least_expected_cost(review, expected):
    assert starts(cost_actions(Costs(wrong_link=10, missed_link=5, review=review))) == expected


def test_named_actions_each_get_the_interval_where_they_are_cheapest():
    actions = [
        Action(name="leave", decision="no link", if_match=20, if_not=0),
        Action(name="write", decision="review", if_match=6, if_not=1),
        Action(name="visit", decision="review", if_match=3, if_not=3),
        Action(name="dither", decision="review", if_match=50, if_not=50),
        Action(name="merge", decision="link", if_match=0, if_not=30),
    ]
    assert starts(actions) == pytest.approx({"leave": 0, "write": 1 / 15, "visit": 0.4, "merge": 0.9})


def test_costs_the_wrong_way_round_are_refused():
    backwards = [
        Action(name="merge", decision="link", if_match=9, if_not=0),
        Action(name="leave", decision="no link", if_match=0, if_not=9),
    ]
    with pytest.raises(InputError, match="which cost is for a match"):
        intervals(backwards)


def test_costs_decide_the_pairs_and_give_the_expected_total():
    result = concluded(ROWS, pairs=PAIRS, costs={"wrong_link": 10, "missed_link": 5, "review": 1})
    assert decided(result) == {("a", "b"): "link", ("c", "d"): "review", ("e", "f"): "review"}
    costs = result.summary["costs"]
    assert (costs["expected_total"], costs["reviews"]) == (pytest.approx(0.05 * 10 + 2 + 0.1 * 5), 2)
    assert [interval["pairs"] for interval in costs["intervals"]] == [1, 2, 1]


def test_a_penalty_above_the_reward_raises_the_probability_needed():
    result = concluded(ROWS, pairs=PAIRS, penalty=9, reward=1)
    assert (result.summary["level"], decided(result)["c", "d"]) == (0.9, "review")


@pytest.mark.parametrize(
    ("wrong", "missed", "expected"),
    [
        (0.01, 0.05, (0.9, 0.4)),
        (0.1, 0.05, (0.6, 0.4)),
        (0, 0, (None, 0.1)),
        (1, 1, (0.5, None)),
        (1, 0.05, (0.4, None)),
    ],
)
def test_error_bounds_link_from_the_top_and_refuse_from_the_bottom(wrong, missed, expected):
    levels, m, u = np.array([[0.1, 0.4, 0.6, 0.9], [0.05, 0.1, 0.15, 0.7], [0.7, 0.2, 0.09, 0.01]])
    assert (
        within_bounds(ErrorBounds(wrong_links=wrong, missed_links=missed), levels, m, u, usual=0.5)
        == expected
    )


def test_error_bounds_work_from_the_probabilities():
    # 2.15 matches and 25.85 non-matches are expected. ab holds 0.002 of those, and gh 0.047 of the matches.
    result = concluded(ROWS, pairs=PAIRS, error_bounds={"wrong_links": 0.005, "missed_links": 0.05})
    assert decided(result) == {("a", "b"): "link", ("c", "d"): "review", ("e", "f"): "review"}


def test_a_level_below_the_kept_pairs_is_signalled():
    with pytest.raises(LevelNotKept) as raised:
        concluded(ROWS, pairs=PAIRS, kept_from=0.1, level=0.05)
    assert raised.value.level == 0.05


def test_a_tolerance_job_takes_costs_only_with_truth():
    people = generate(400, seed=1)
    rows, truth = people.table.cells.to_pandas(), people.truth().to_pandas()
    with pytest.raises(InputError, match="need probabilities"):
        linkwright.link(rows, id="id", method="tolerance", costs={"review": 1})
    plain = linkwright.link(rows, id="id", method="tolerance", truth=truth)
    careful = plain.change(costs={"wrong_link": 1000, "missed_link": 1000, "review": 1}).summary
    assert careful["review_from"] < plain.summary["level"] <= careful["level"]
    assert careful["accuracy"]["links"]["precision"] == 1
