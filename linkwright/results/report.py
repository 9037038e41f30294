"""One self-contained HTML page about a job, for a colleague or an auditor."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from html import escape
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.candidates import BLOCKERS
from linkwright.core.wording import percent
from linkwright.evaluate.charts import curves
from linkwright.evaluate.charts.figure import BAD, GOOD, GRID, INK, MUTED, Figure
from linkwright.evaluate.costs import stakes
from linkwright.methods import METHODS, uses_job_metric
from linkwright.results.log import (
    CHOSEN_BY,
    accuracy_lines,
    choice_text,
    column_text,
    job_title,
    outcome_lines,
)
from linkwright.results.methods_paragraph import methods_paragraph
from linkwright.spec import Spec

EXAMPLES = 20  # Merged rows shown when personal values are asked for.

# Warnings put values in quotation marks. E-mail addresses, dates and long numbers are caught without.
_MAY_HOLD_A_VALUE = re.compile(r"""(?<!\w)['"“‘]|@|\d[\d ./-]{2,}\d""")
# The page may run its own scripts, and can load or send nothing.
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
_STYLE = f"""
body {{ font: 15px/1.5 system-ui, sans-serif; color: {INK}; max-width: 60rem; margin: auto }}
header, main {{ margin: 2rem 1rem }}
h2 {{ margin: 2rem 0 .5rem; color: {GOOD}; font-size: 1.15rem }}
h3 {{ margin: 1rem 0 0; font-size: 1rem }}
p {{ margin: .3rem 0 }}
header p {{ color: {MUTED} }}
li::marker {{ color: {BAD} }}
.table {{ overflow-x: auto; margin-bottom: 1rem }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums; min-width: 50% }}
th, td {{ text-align: left; padding: .3rem 1.5rem .3rem 0; border-bottom: 1px solid {GRID} }}
th {{ color: {MUTED}; font-weight: 600 }}
.charts {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: 1rem }}
figure {{ margin: 0; min-width: 0; break-inside: avoid }}
"""
_DRAW = """for (const chart of document.querySelectorAll("[data-figure]"))
  Plotly.newPlot(chart, JSON.parse(chart.dataset.figure));"""
_MISSING = {"skip": "Left out of the comparison", "disagree": "Count against the pair"}
_MERGE_RULES = {
    "commonest": "The commonest value",
    "longest": "The longest value",
    "newest": "The newest value",
    "oldest": "The oldest value",
    "min": "The lowest value",
    "max": "The highest value",
    "sum": "The total",
    "count": "The number of values",
    "prefer-a": "The first file's value",
    "prefer-b": "The second file's value",
    "keep-all": "Every value",
    "any": "Yes, if any row says yes",
    "all": "No, if any row says no",
}
_COUNTS = {
    "entities": "Entities",
    "groups": "Entities with several rows",
    "links": "Links",
    "doubtful_links": "Links that need a look",
    "review": "Pairs in review, not linked",
    "decisions": "Review decisions",
    "comparisons": "Pairs compared",
    "possible_pairs": "Possible pairs",
}


def report_html(
    summary: dict[str, Any], title: str = "Record linkage report", examples: pa.Table | None = None
) -> str:
    """Return the report of a summary. It holds no value from the rows except the merged `examples`."""
    from plotly.offline import get_plotlyjs

    private = examples is None
    files = [(each["name"], f"{each['rows']:,}", ", ".join(each["columns"])) for each in summary["inputs"]]
    counts = [(label, f"{summary['counts'][name]:,}") for name, label in _COUNTS.items()]
    charts = "".join(_chart(*each) for each in figures_of(summary).items())
    sections = {
        "Result": paragraphs([_cut_off(summary), *outcome_lines(summary)])
        + html_table(("Count", "Number"), counts),
        "Accuracy": paragraphs(accuracy_lines(summary)),
        "Warnings": _warnings(summary["warnings"], private),
        "Charts": f'<div class="charts">{charts}</div>',
        "Methods, for a paper": paragraphs([methods_paragraph(summary)]),
        "Inputs": html_table(("File", "Rows", "Columns"), files),
        "Settings": _settings(summary),
    }
    if examples is not None:
        rows = (row.values() for row in examples.to_pylist())
        sections["The largest entities, merged"] = html_table(examples.column_names, rows)
    when = f"{datetime.fromisoformat(summary['concluded']):%Y-%m-%d at %H:%M} UTC"
    note = "It holds no values from the rows." if private else "It holds personal values: share it with care."
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head><body>\n"
        f"<header><h1>{escape(title)}</h1><p>Linked by Linkwright on {when}. {note}</p></header>\n<main>\n"
        + "\n".join(f"<h2>{heading}</h2>{body}" for heading, body in sections.items() if body)
        + f"\n</main><script>{get_plotlyjs()}</script><script>{_DRAW}</script></body></html>\n"
    )


def _cut_off(summary: dict[str, Any]) -> str:
    if summary["level"] is None:
        return "No cut-off is worth linking from."
    return f"Two rows are linked when {_reaching(summary, 'level')}, {CHOSEN_BY[summary['chosen_by']]}."


def _reaching(summary: dict[str, Any], key: str) -> str:
    """Say, in the overview's words, what it takes to reach the level under this key."""
    if summary["probabilities"]:
        return f"the probability that they match is at least {percent(summary[key])}"
    return f"at least {percent(summary[key])} of their columns agree"


def _error_bounds(bounds: dict[str, float] | None) -> str:
    if bounds is None:
        return ""
    # A useful bound on wrong links is far below the 0.1% that `percent` can show.
    wrong, missed = (
        np.format_float_positional(100 * bounds[name], 3, fractional=False, trim="-")
        for name in ("wrong_links", "missed_links")
    )
    return f"Link at most {wrong}% of the non-matching pairs, and refuse at most {missed}% of the matches"


def _settings(summary: dict[str, Any]) -> str:
    spec = summary["spec"]
    settings = {
        "Task": job_title(summary),
        "Method": choice_text(METHODS, spec["method"]),
        "Pairs chosen by": "; ".join(choice_text(BLOCKERS, each) for each in spec["blocking"]),
        "Empty cells": uses_job_metric(Spec.parse(spec)) and _MISSING[spec["missing"]],
        "Always link": spec["always_link"],
        "Never link": spec["never_link"],
        "Entities": spec["grouping"] == "transitive" and "Any chain of links is one",
        "Scored by": spec["model"] and "A saved model",
        "Unlinked pairs are reviewed when": summary["review_from"] and _reaching(summary, "review_from"),
        "Penalty and reward": f"A wrong link costs {spec['penalty']:g}, a right one earns {spec['reward']:g}",
        "Costs": _named(spec["costs"]),
        "Error bounds": _error_bounds(spec["error_bounds"]),
        "Actions": "; ".join(map(_named, spec["actions"])),
        "Running time": f"{summary['timings']['total']:,.1f} s",
    }
    rules = [(name, _merge_rule(rule)) for name, rule in summary["merge_rules"].items()]
    return (
        html_table(("Setting", "Value"), [setting for setting in settings.items() if setting[1]])
        + html_table(("Column", "Compared"), [column_text(column, summary) for column in spec["columns"]])
        + html_table(("Column of the merged list", "Rule"), rules)
    )


def _merge_rule(rule: dict[str, Any]) -> str:
    files = ", or else ".join(rule["rule"].upper().split("-")[1:])
    text = _MERGE_RULES.get(rule["rule"]) or f"The value of file {files}"
    if rule["by"]:
        text += f" by {rule['by']}"
    return f"{text}, as one address" if rule["address"] else text


def figures_of(summary: dict[str, Any]) -> dict[str, Figure]:
    level, noun = summary["level"], "probability" if summary["probabilities"] else "level"
    penalty, reward = stakes(Spec.parse(summary["spec"]))
    figures = {f"Pairs by {noun}": curves.histogram(**summary["histogram"], level=level, noun=noun)}
    if summary["accuracy"]:
        stats = summary["stats"]
        figures["Precision and recall"] = curves.precision_recall(stats, level, noun=noun)
        figures["ROC curve"] = curves.roc(stats, level, log=True, noun=noun)
        figures["Profit"] = curves.profit(stats, level, penalty, reward, noun=noun)
    return figures


def _warnings(warnings: list[str], private: bool) -> str:
    withheld = "A warning that may quote a value is left out here. It is in the job's log."
    shown = [withheld if private and _MAY_HOLD_A_VALUE.search(warning) else warning for warning in warnings]
    return f"<ul>{''.join(f'<li>{escape(warning)}</li>' for warning in shown)}</ul>" if shown else ""


def _named(fields: dict[str, Any] | None) -> str:
    given = [(name, value) for name, value in (fields or {}).items() if value not in (None, "")]
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in given)


def _chart(title: str, figure: Figure) -> str:
    return f'<figure><h3>{title}</h3><div data-figure="{escape(json.dumps(figure))}"></div></figure>'


def paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in lines)


def html_table(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> str:
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in header)
    body = "".join(f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="table"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
