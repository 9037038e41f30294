"""Charts of the table of levels.

`stats` maps the columns of stats.csv to their values, one per level, ascending. `level` is the cut-off to
mark, and `noun` is what the job's scores are called: "level" or "probability".
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linkwright.evaluate.charts.figure import BAD, GOOD, INK, MUTED, NEUTRAL, Figure, axis, figure

Stats = Mapping[str, ArrayLike]

MAX_POINTS = 400  # About one per pixel of a chart's width.
MAX_BARS = 50  # Beyond this, bars get too thin to point at, and levels are pooled into this many bands.
_PROBABILITY_BANDS = 20  # As wide as the coarsest steps of the stats table's grid.
_MARGIN = 0.07  # Around a chart of shares. A profit line that touches the corner shows only here.
_SHARE = {"range": [-_MARGIN, 1 + _MARGIN], "tickformat": ".0%"}
# On the whole scale, a good result would be a dot in the corner.
_CLOSE_UP = {"autorangeoptions": {"include": [0.895, 1]}, "tickformat": ".0%"}


def roc(
    stats: Stats,
    level: float | None,
    *,
    slope: float | None = None,
    log: bool = False,
    partial: bool = False,
    noun: str = "level",
) -> Figure:
    """Draw sensitivity against 1 − specificity, with the profit line if `slope` is given.

    The profit line has slope penalty / reward and touches the curve at its best point. `partial` stats are
    those of a job that is still running.
    """
    levels, x, y = _columns(stats, "level", "comp_specificity", "sensitivity")
    # A logarithmic axis has no zero: points with no wrong links stand at its left edge.
    edge = 10 ** np.floor(np.log10(x[x > 0].min(initial=0.01)) - 0.5) if log else 0.0
    along = np.geomspace(edge, 1, 80) if log else np.array([0.0, 1.0])
    traces = [_guide("Guessing", along, along, NEUTRAL)]
    if slope is not None and len(x):
        height = max(float((y - slope * x).max()), 0.0)
        top = min((1 + _MARGIN - height) / slope, 1.0) if slope else 1.0
        line = np.geomspace(edge, max(top, edge), 80) if log else np.array([-_MARGIN, top])
        traces.append(_guide("Profit line", line, height + slope * line, BAD))
    hover = f"From {noun} %{{customdata[0]:.4~f}}<br>%{{y:.2%}} of true matches<br>"
    hover += "%{customdata[1]:.3~p} of non-matches"
    if len(x) and not partial:
        # Linking everything and linking nothing are on every ROC curve, though no level may stand there.
        ends = {"x": [1, max(x[0], edge), None, max(x[-1], edge), edge], "y": [1, y[0], None, y[-1], 0]}
        faint = {"color": GOOD, "width": 1.5, "dash": "dot"}
        traces.append(
            {**ends, "name": "Ends", "mode": "lines", "line": faint, "showlegend": False, "hoverinfo": "skip"}
        )
    traces += _curve("ROC", levels, np.maximum(x, edge), y, level, hover, exact_x=x)
    # More than seven labels run into each other on a phone.
    decades = 1 if edge >= 1e-6 else 2 if edge >= 1e-12 else 3
    scale = {"type": "log", "dtick": decades, "exponentformat": "power"} if log else _SHARE
    return figure(
        traces,
        axis("Non-matches linked (1 − specificity)", **scale),
        axis("True matches found (sensitivity)", **_SHARE),
    )


def precision_recall(stats: Stats, level: float | None, *, noun: str = "level") -> Figure:
    levels, right, wrong, recall = _columns(
        stats, "level", "true_positives", "false_positives", "sensitivity"
    )
    linked = right + wrong > 0
    precision = right[linked] / (right + wrong)[linked]
    hover = f"From {noun} %{{customdata[0]:.4~f}}<br>Precision %{{y:.2%}}<br>Recall %{{x:.2%}}"
    return figure(
        _curve("Precision and recall", levels[linked], recall[linked], precision, level, hover),
        axis("True matches found (recall)", **_CLOSE_UP),
        axis("Links that are right (precision)", **_CLOSE_UP),
    )


def profit(
    stats: Stats, level: float | None, penalty: float, reward: float, *, noun: str = "level"
) -> Figure:
    """Draw what linking from each level up earns. Losses far beyond the best gain run off the bottom."""
    levels, right, wrong = _columns(stats, "level", "true_positives", "false_positives")
    earned = reward * right - penalty * wrong
    reach = max(reward * right.max(initial=0), abs(earned.max()) if len(earned) else 0, 1e-9) * 1.1
    lowest = max(earned.min(initial=0), -reach) - reach / 20
    hover = f"From {noun} %{{x:.4~f}}<br>Profit %{{y:,.2~f}}"
    return figure(
        _curve("Profit", levels, levels, earned, level, hover),
        axis(noun.capitalize(), range=[-0.02, 1.02]),
        axis("Profit", range=[float(lowest), float(reach)], zeroline=True, zerolinecolor=MUTED),
    )


def histogram(
    levels: ArrayLike,
    pairs: ArrayLike,
    true_pairs: ArrayLike | None,
    level: float | None,
    *,
    noun: str = "level",
) -> Figure:
    """Draw how many pairs stand at each level (not at or above it), on a logarithmic scale."""
    at, counts = np.asarray(levels, float), np.asarray(pairs, float)
    if true_pairs is not None:
        true = np.asarray(true_pairs, float)
        series = [("Non-matches", NEUTRAL, counts - true), ("True matches", GOOD, true)]
    elif level is not None:
        series = [("Not linked", NEUTRAL, counts * (at < level)), ("Linked", GOOD, counts * (at >= level))]
    else:
        series = [("Pairs", NEUTRAL, counts)]
    pooled = noun == "probability" or len(at) > MAX_BARS
    if pooled:
        bands = _PROBABILITY_BANDS if noun == "probability" else MAX_BARS
        at = (np.minimum(np.floor(at * bands + 1e-9), bands - 1) + 0.5) / bands
    centres, bar = np.unique(at, return_inverse=True)
    width = float(np.clip(np.diff(centres).min(initial=1) * 0.9, 0.012, 0.045))
    traces: list[dict[str, Any]] = []
    for name, colour, values in series:
        heights = np.bincount(bar, values, len(centres))
        traces.append(
            {
                "type": "bar",
                "name": name,
                "x": centres[heights > 0].tolist(),
                "y": heights[heights > 0].tolist(),
                # Bars on a logarithmic scale can't be stacked. The one in front is narrower, so both show.
                "width": width * (0.6 if true_pairs is not None and traces else 1),
                "marker": {"color": colour},
                "hovertemplate": f"{name}: %{{y:,.0f}} {'near' if pooled else 'at'} {noun} %{{x:.4~f}}"
                "<extra></extra>",
            }
        )
    cut = {"type": "line", "x0": level, "x1": level, "y0": 0, "y1": 1, "yref": "paper"}
    return figure(
        traces,
        axis(noun.capitalize(), range=[-0.04, 1.04], showgrid=False),
        # The axis starts below 1, so that a bar of a single pair has a height.
        axis("Pairs", type="log", dtick=1, range=[-0.3, float(np.log10(max(counts.sum(), 10)) + 0.1)]),
        barmode="overlay",
        showlegend=True,
        shapes=[] if level is None else [{**cut, "line": {"color": INK, "width": 1.5, "dash": "dot"}}],
    )


def _columns(stats: Stats, *names: str) -> list[np.ndarray]:
    """Return these columns of the table. A rate with nothing to divide by is 0."""
    return [np.nan_to_num(np.asarray(stats[name], float)) for name in names]


def _guide(name: str, x: np.ndarray, y: np.ndarray, colour: str) -> dict[str, Any]:
    line = {"color": colour, "width": 1.5, "dash": "dash"}
    points = {"name": name, "x": x.tolist(), "y": y.tolist()}
    return points | {"mode": "lines", "line": line, "hoverinfo": "skip"}


def _curve(
    name: str,
    levels: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    level: float | None,
    hover: str,
    exact_x: np.ndarray | None = None,
) -> list[dict[str, Any]]:
    """Return a line through the levels, and a ring on the first level at or above the cut-off."""
    chosen = np.flatnonzero(levels >= level)[:1] if level is not None else np.empty(0, int)
    spread = np.linspace(0, len(levels) - 1, min(len(levels), MAX_POINTS)).round().astype(int)
    details = np.column_stack([levels, x if exact_x is None else exact_x])

    def trace(points: np.ndarray, **look: Any) -> dict[str, Any]:
        return {
            "x": x[points].tolist(),
            "y": y[points].tolist(),
            "customdata": details[points].tolist(),
            "hovertemplate": hover + "<extra></extra>",
            **look,
        }

    mode = "lines+markers" if len(levels) <= MAX_BARS else "lines"
    line = trace(np.union1d(spread, chosen), name=name, mode=mode, line={"color": GOOD, "width": 2.5})
    ring = {"size": 13, "color": "#fff", "line": {"color": INK, "width": 2.5}}
    mark = trace(chosen, name="Your cut-off", mode="markers", marker=ring, cliponaxis=False)
    return [line, mark] if len(chosen) else [line]
