"""What all charts share: colours, axes and plotly's settings."""

import html
from typing import Any

Figure = dict[str, Any]

# The same palette as the stylesheet's. Teal and rust stay apart for colour-blind readers.
INK, MUTED, GRID = "#17211f", "#56635f", "#e8ebe9"
GOOD, BAD, NEUTRAL = "#0d7a6b", "#c2571a", "#a9b4b0"

# Left on, plotly.js shows a button that uploads the chart's data to its cloud.
_CONFIG = {"showSendToCloud": False, "displayModeBar": False, "responsive": True, "showTips": False}


def plain(text: str) -> str:
    """Escape users' text for a label or a hover. Plotly would read tags in it, links included."""
    return html.escape(text, quote=False)


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    """Return an axis that can't be zoomed, so that a finger on the chart still scrolls the page."""
    return {
        "title": {"text": title, "standoff": 10},
        "gridcolor": GRID,
        "zeroline": False,
        "automargin": True,
        "fixedrange": True,
        **settings,
    }


def line_axis(labels: list[str], **settings: Any) -> dict[str, Any]:
    """Return a y axis with a line for each label, top down. Lines go by number, so labels may repeat."""
    ticks, bounds = list(range(len(labels))), [len(labels) - 0.5, -0.5]
    return axis(tickvals=ticks, ticktext=list(map(plain, labels)), range=bounds, showgrid=False, **settings)


def figure(traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Figure:
    return {
        "data": traces,
        "layout": {
            "font": {"family": "Inter, system-ui, sans-serif", "size": 12, "color": MUTED},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "margin": {"l": 8, "r": 16, "t": 12, "b": 8},
            "height": 320,
            "hovermode": "closest",
            "hoverlabel": {"bgcolor": INK, "bordercolor": INK, "font": {"color": "#fff"}},
            "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
            "xaxis": x,
            "yaxis": y,
            **layout,
        },
        "config": dict(_CONFIG),
    }
