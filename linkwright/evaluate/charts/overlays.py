"""Several jobs on one chart. Each keeps its place in `named`, and so its look, from chart to chart."""

from collections.abc import Callable, Mapping, Sequence
from textwrap import wrap
from typing import Any

import numpy as np

from linkwright.evaluate.charts import curves
from linkwright.evaluate.charts.figure import Figure, axis, figure, plain

# Teal and rust as elsewhere, then colours of Okabe and Ito's palette, which colour-blind readers tell apart.
COLOURS = ("#0d7a6b", "#c2571a", "#0072b2", "#cc79a7", "#e69f00", "#17211f", "#56b4e9", "#8a938f")
_DASHES = ("solid", "dash", "dot", "dashdot")
_LEGEND_LINE = 20  # Pixels.

# A job's name, its table of levels, and its place among the looks.
Named = Sequence[tuple[str, curves.Stats, int]]


def roc(named: Named, *, log: bool) -> Figure:
    widest = min((curves.roc(stats, None, log=log) for _, stats, _ in named), key=_left_edge)
    chart = _overlaid(named, "ROC", lambda stats: curves.roc(stats, None))
    for trace in chart["data"]:
        # A logarithmic axis has no zero: points with no wrong links stand at the left edge, the same for all.
        trace["x"] = np.maximum(trace["x"], _left_edge(widest)).tolist()
        if not log:  # Linking everything and linking nothing are on every ROC curve.
            trace.update(x=[1, *trace["x"], 0], y=[1, *trace["y"], 0])
            trace["customdata"] = [[0, 1], *trace["customdata"], [1, 0]]
    chart["data"].append(widest["data"][0] | {"showlegend": False})
    chart["layout"]["xaxis"] = widest["layout"]["xaxis"]
    return chart


def _left_edge(roc: Figure) -> float:
    """Return where an ROC chart's diagonal starts."""
    return roc["data"][0]["x"][0]


def precision_recall(named: Named) -> Figure:
    return _overlaid(named, "Precision and recall", lambda stats: curves.precision_recall(stats, None))


def profit(named: Named, penalty: float, reward: float) -> Figure:
    def drawn(stats: curves.Stats) -> Figure:
        return curves.profit(stats, None, penalty, reward, noun="cut-off")

    chart = _overlaid(named, "Profit", drawn)
    ranges = np.array([drawn(stats)["layout"]["yaxis"]["range"] for _, stats, _ in named])
    chart["layout"]["yaxis"]["range"] = [float(ranges.min()), float(ranges.max())]
    return chart


def across(cases: Sequence[str], named: Sequence[tuple[str, Mapping[int, float], int]]) -> Figure:
    """Draw each method's F1 on each of `cases`, given by the case's position."""
    traces = [
        {
            "x": list(f1),
            "y": list(f1.values()),
            "hovertemplate": "F1 %{y:.3f}<extra>%{fullData.name}</extra>",
            **_look(name, place),
        }
        for name, f1, place in named
    ]
    ticks: dict[str, Any] = {
        "tickvals": list(range(len(cases))),
        "ticktext": ["<br>".join(map(plain, wrap(_short(case, 40), 14))) for case in cases],
    }
    chart = figure(
        traces,
        axis(**ticks, showgrid=False, range=[-0.4, len(cases) - 0.6]),
        axis("F1 at the best cut-off", range=[-0.03, 1.05]),
    )
    return _with_legend(chart, len(named))


def _overlaid(named: Named, curve: str, draw: Callable[[curves.Stats], Figure]) -> Figure:
    charts = [draw(stats) for _, stats, _ in named]
    traces = []
    for (name, _, place), chart in zip(named, charts, strict=True):
        trace = next(trace for trace in chart["data"] if trace["name"] == curve)
        hover = "%{fullData.name}<br>" + trace["hovertemplate"].replace("From level", "From")
        traces.append(trace | _look(name, place) | {"hovertemplate": hover})
    return _with_legend(charts[0] | {"data": traces}, len(named))


def _look(name: str, place: int) -> dict[str, Any]:
    turn, colour = divmod(place, len(COLOURS))
    line = {"color": COLOURS[colour], "dash": _DASHES[turn % len(_DASHES)], "width": 2}
    return {"name": plain(_short(name, 48)), "mode": "lines+markers", "line": line, "marker": {"size": 5}}


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _with_legend(chart: Figure, entries: int) -> Figure:
    chart["layout"] |= {"showlegend": True, "height": 360 + _LEGEND_LINE * min(entries // 2, 6)}
    return chart
