"""Charts of a probability model's evidence. A weight is the base 10 logarithm of a factor on the odds."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from linkwright.core.scores import Evidence
from linkwright.evaluate.charts.figure import (
    BAD,
    GOOD,
    INK,
    MUTED,
    NEUTRAL,
    Figure,
    axis,
    figure,
    line_axis,
    plain,
)

_LINE_HEIGHT, _FRAME_HEIGHT = 30, 80  # In pixels.
_SCALES = ((12, " trillion"), (9, " billion"), (6, " million"), (0, ""))
_LABEL_CHARACTERS = 26  # Leaves room for the bars on a phone.


def odds_text(weight: float) -> str:
    """Write odds to two figures: "1.5", "320", "4.1 million"."""
    if abs(weight) >= 15:
        return "over 1,000 trillion"
    times = 10 ** abs(weight)
    power, word = next(scale for scale in _SCALES if times >= 10 ** scale[0])
    return f"{float(f'{times / 10**power:.2g}'):,g}{word}"


def effect_text(weight: float) -> str:
    if abs(weight) < 0.025:  # Rounds to a factor of 1.
        return "no effect"
    return f"{odds_text(weight)} times {'likelier' if weight > 0 else 'less likely'}"


def waterfall(prior: float, steps: Sequence[Evidence]) -> Figure:
    """Draw the steps from the prior odds of any two rows to the posterior odds of this pair."""
    ends = list(accumulate((step.weight for step in steps), initial=prior))
    names = ["Any two rows", *(step.name for step in steps), "This pair"]
    told = [f"{plain(step.name)}: {plain(step.words)}<br>{effect_text(step.weight)}" for step in steps]
    bars = {
        "type": "bar",
        "name": "Evidence",
        "orientation": "h",
        "y": list(range(len(names))),
        "base": [0, *ends[:-1], 0],
        "x": [prior, *(step.weight for step in steps), ends[-1]],
        "marker": {"color": [NEUTRAL, *(GOOD if step.weight > 0 else BAD for step in steps), INK]},
        "hovertext": [_odds(prior), *told, _odds(ends[-1])],
        "hoverinfo": "text",
    }
    return _by_line([bars], names, "Odds of a match", ends)


def learned(fields: Mapping[str, Sequence[Evidence]]) -> Figure:
    """Draw for each field a bar from its lowest match weight to its highest, and a dot for each level."""
    spans = [(min(e.weight for e in found), max(e.weight for e in found)) for found in fields.values()]
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "name": name,
            "orientation": "h",
            "y": list(range(len(fields))),
            "x": [towards(span[end], 0) for span in spans],
            "marker": {"color": colour, "opacity": 0.3},
            "hoverinfo": "skip",
        }
        for name, colour, towards, end in (("Against a match", BAD, min, 0), ("For a match", GOOD, max, 1))
    ]
    dots = [(line, each) for line, found in enumerate(fields.values()) for each in found]
    traces.append(
        {
            "name": "Outcomes",
            "mode": "markers",
            "y": [line for line, _ in dots],
            "x": [each.weight for _, each in dots],
            "marker": {"size": 9, "color": [GOOD if each.weight > 0 else BAD for _, each in dots]},
            "hovertext": [f"{plain(e.name)}: {plain(e.words)}<br>{effect_text(e.weight)}" for _, e in dots],
            "hoverinfo": "text",
        }
    )
    return _by_line(traces, list(fields), "Effect on the odds", [e.weight for _, e in dots])


def _odds(weight: float) -> str:
    return f"{odds_text(weight)} to 1 {'for' if weight >= 0 else 'against'} a match"


def _factor(power: int) -> str:
    """Write a Bayes factor briefly enough for an axis on a phone: "×100", "÷1M"."""
    thousands, zeros = divmod(abs(power), 3)
    size = f"{10**zeros}{' kMBT'[thousands].strip()}" if thousands < 5 else f"10<sup>{abs(power)}</sup>"
    return f"{'×' if power > 0 else '÷'}{size}" if power else "even"


def _by_line(traces: list[dict[str, Any]], names: list[str], title: str, reach: list[float]) -> Figure:
    """Return a chart with a line for each name, and an axis of odds that spans the weights in `reach`."""
    labels = [
        name if len(name) <= _LABEL_CHARACTERS else name[: _LABEL_CHARACTERS - 1] + "…" for name in names
    ]
    low, high = min([*reach, -1]), max([*reach, 1])
    step = 6 * (1 + int(high - low) // 36)  # In powers of ten, for about six ticks.
    if high - low <= 18:
        step = 1 if high - low <= 6 else 3
    ticks = range(int(low / step) * step, int(high) + 1, step)
    return figure(
        traces,
        axis(
            title,
            tickvals=list(ticks),
            ticktext=[_factor(tick) for tick in ticks],
            tickangle=0,
            range=[low - 0.4, high + 0.4],
            zeroline=True,
            zerolinecolor=MUTED,
        ),
        line_axis(labels, ticklabelstandoff=8),
        height=_FRAME_HEIGHT + _LINE_HEIGHT * len(names),
        barmode="overlay",
        bargap=0.3,
        showlegend=False,
    )
