"""What a notebook shows of a job: its summary, its charts and the reasons for one pair."""

from dataclasses import dataclass
from html import escape
from typing import Any, Literal, get_args

import numpy as np
import pyarrow as pa

from linkwright.core.scores import Evidence
from linkwright.errors import InputError
from linkwright.evaluate.charts import evidence, groups
from linkwright.evaluate.charts.figure import Figure
from linkwright.models.mixture.explain import explain, learned_weights
from linkwright.results import log, report
from linkwright.results.result import Result
from linkwright.tables.cells import TEXT
from linkwright.text.vocabulary import rewritten

ChartName = Literal["scores", "precision_recall", "roc", "profit", "weights", "link_rates"]


@dataclass(frozen=True, repr=False)
class Chart:
    """A chart that a notebook draws with its own copy of plotly.js, so that nothing is fetched or sent."""

    figure: Figure

    def to_plotly(self) -> Any:
        """Return a `plotly.graph_objects.Figure`, to restyle or to save."""
        from plotly import graph_objects

        return graph_objects.Figure(self.figure["data"], self.figure["layout"])

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {"application/vnd.plotly.v1+json": self.figure, "text/plain": repr(self)}

    def __repr__(self) -> str:
        return "<Chart: show it in a notebook, or call .to_plotly()>"


def chart_of(result: Result, name: ChartName, column: str | None) -> Chart:
    if name not in get_args(ChartName):
        raise InputError(f"There is no chart {name!r}. Choose from: {', '.join(get_args(ChartName))}.")
    if name == "weights":
        if result.scores.prepared is None:
            raise InputError("Only a job with the automatic method has a chart of weights.")
        return Chart(evidence.learned(learned_weights(result.summary["model"])))
    if name == "link_rates":
        lines = result.table("link_rates").to_pylist()
        own = [line for line in lines if column in (line["column"], f"{line['source']}.{line['column']}")]
        if not own:
            names = ", ".join(dict.fromkeys(line["column"] for line in lines))
            raise InputError(f"Name the column to group the rows by. Choose from: {names}.")
        return Chart(groups.rates_by_group([line for line in own if line["source"] == own[0]["source"]]))
    figures = dict(zip(get_args(ChartName), report.figures_of(result.summary).values(), strict=False))
    if name not in figures:
        raise InputError(f"The chart {name} needs a truth. Give the job truth or truth_column.")
    return Chart(figures[name])


def summary_html(summary: dict[str, Any]) -> str:
    files = [(each["name"], f"{each['rows']:,}") for each in summary["inputs"]]
    columns = [log.column_text(column, summary) for column in summary["spec"]["columns"]]
    warnings = [f"Warning: {each}" for each in (*log.reading_notes(summary), *summary["warnings"])]
    return (
        f"<div><h4>{escape(log.job_title(summary))}</h4>"
        + report.paragraphs([*log.result_lines(summary), *log.accuracy_lines(summary), *warnings])
        + report.html_table(("Table", "Rows"), files)
        + report.html_table(("Column", "Compared"), columns)
        + "</div>"
    )


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why two rows were, or were not, taken for one entity."""

    sentence: str
    same_entity: bool
    probability: float | None  # Or the level. None: the method kept no score for the pair.
    cells: dict[str, tuple[str, str]]  # The two rows' cells in each compared column.
    evidence: list[Evidence]  # Only the automatic method gives weights. The others' are NaN.
    chart: Chart | None  # The automatic method's waterfall.

    def __repr__(self) -> str:
        return self.sentence

    def _repr_html_(self) -> str:
        steps = [
            (step.name, step.words, "" if np.isnan(step.weight) else evidence.effect_text(step.weight))
            for step in self.evidence
        ]
        cells = [(name, *both) for name, both in self.cells.items()]
        return (
            report.paragraphs([self.sentence])
            + report.html_table(("Column", "One row", "The other"), cells)
            + (report.html_table(("Evidence", "Found", "A match is"), steps) if steps else "")
        )


def explanation_of(result: Result, one: int, other: int) -> Explanation:
    if one == other:
        raise InputError("Those are one row. Give the ids of two.")
    inputs, scores, columns, rows = result.inputs, result.scores, result.spec.columns, [one, other]
    written = [tuple(inputs.cells(column).take(rows).to_pylist()) for column in columns]
    cells = {column.label: both for column, both in zip(columns, written, strict=True)}
    kept = np.flatnonzero((scores.left == min(rows)) & (scores.right == max(rows)))
    score = float(scores.score[kept[0]]) if len(kept) else None
    together = bool(result.decided.entity[one] == result.decided.entity[other])
    outcome = "They are one entity." if together else "They are not one entity."
    if inputs.reviews.pairs.contains(np.array([one]), np.array([other]))[0]:
        outcome += " A reviewer has judged this pair."
    if scores.prepared is None:
        words = scores.outcomes.take(kept).to_pylist()[0] if len(kept) else {}
        steps = [Evidence(name, found, np.nan) for name, found in words.items() if found]
        told = "The pair was not compared, or scored too low to be kept."
        if score is not None:
            told = f"It scores {score:.3g}."
        return Explanation(f"{outcome} {told}", together, score, cells, steps, None)
    sources = int(inputs.scope.source[one]), int(inputs.scope.source[other])
    compared = [
        tuple(rewritten(pa.array(both, TEXT), inputs.vocabulary, column).to_pylist())
        for column, both in zip(columns, written, strict=True)
    ]
    found = explain(scores.model, columns, compared, sources, scores.prepared.take(rows), score)
    chart = Chart(evidence.waterfall(found.prior, found.steps))
    return Explanation(f"{found.sentence} {outcome}", together, found.probability, cells, found.steps, chart)
