import json

import plotly.graph_objects
import pytest

from linkwright.evaluate.charts import curves

STATS = {
    "level": [0, 0.5, 0.75, 1],
    "true_positives": [100, 99, 93, 40],
    "false_positives": [49_900, 19, 0, 0],
    "sensitivity": [1, 0.99, 0.93, 0.4],
    "comp_specificity": [1, 19 / 49_900, 0, 0],
}
FIGURES = [
    curves.roc(STATS, 0.75, slope=3.5),
    curves.roc(STATS, None, slope=0, log=True),
    curves.precision_recall(STATS, 0.6),
    curves.profit(STATS, 0.75, 7, 2),
    curves.histogram([0, 1], [5, 0], None, 0.5),
    curves.histogram([], [], None, None),
]


def named(figure):
    return {trace["name"]: trace for trace in figure["data"]}


@pytest.mark.parametrize("figure", FIGURES)
def test_figures_are_json_that_plotly_accepts_and_cannot_be_sent_to_its_cloud(figure):
    figure = json.loads(json.dumps(figure, allow_nan=False))
    plotly.graph_objects.Figure(figure["data"], figure["layout"])
    assert figure["config"]["showSendToCloud"] is False


def test_the_profit_line_touches_the_roc_curve_at_its_best_point():
    line = named(FIGURES[0])["Profit line"]
    assert line["y"] == pytest.approx([3.5 * (x - 0.000381) + 0.99 for x in line["x"]], abs=1e-5)


def test_a_logarithmic_roc_keeps_the_points_with_no_wrong_links():
    assert min(named(FIGURES[1])["ROC"]["x"]) > 0


def test_the_cut_off_is_marked_on_the_first_level_that_reaches_it():
    assert named(FIGURES[2])["Your cut-off"]["x"] == [0.93]
    assert named(FIGURES[3])["Your cut-off"]["y"] == [186]


def test_many_levels_are_pooled_without_losing_pairs():
    figure = curves.histogram([n / 1000 for n in range(1001)], [2] * 1001, None, 0.5)
    assert [sum(trace["y"]) for trace in figure["data"]] == [1000, 1002]
    assert sum(len(trace["x"]) for trace in figure["data"]) == curves.MAX_BARS
