"""The chart of link rates by group."""

from collections.abc import Mapping, Sequence
from typing import Any

from linkwright.evaluate.charts.figure import BAD, GOOD, Figure, axis, figure, line_axis, plain

_LINE_HEIGHT, _FRAME_HEIGHT = 36, 110  # In pixels.
_LABEL_CHARACTERS = 26
_MEASURES = (("link_rate", "Rows linked", GOOD, 0), ("precision", "Links that are right", BAD, 0.25))


def rates_by_group(lines: Sequence[Mapping[str, Any]]) -> Figure:
    """Draw each group's link rate and any precision, with their intervals, from one column's `link_rates`."""
    traces = []
    for measure, name, colour, offset in _MEASURES:
        known = {place: line for place, line in enumerate(lines) if line[measure] is not None}
        if known:
            above = [line[f"{measure}_high"] - line[measure] for line in known.values()]
            below = [line[measure] - line[f"{measure}_low"] for line in known.values()]
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": name,
                    "x": [line[measure] for line in known.values()],
                    "y": [place + offset for place in known],
                    "error_x": {"array": above, "arrayminus": below, "color": colour, "width": 0},
                    "marker": {"color": colour, "size": 9},
                    "hovertext": [f"{plain(line['group'])}: {line[measure]:.1%}" for line in known.values()],
                    "hoverinfo": "text",
                }
            )
    groups = line_axis([line["group"][:_LABEL_CHARACTERS] for line in lines])
    shares = axis("Share, with its 95% interval", tickformat=".0%", rangemode="tozero")
    return figure(traces, shares, groups, height=_FRAME_HEIGHT + _LINE_HEIGHT * len(lines), showlegend=True)
