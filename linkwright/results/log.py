"""What a job did, in words, from its summary."""

from typing import Any

from linkwright.core.wording import percent
from linkwright.declarations import Registry
from linkwright.methods import METHODS, uses_job_metric
from linkwright.metrics import METRICS
from linkwright.schema import COLUMN_TYPES
from linkwright.spec import Choice, Column, Spec

KINDS_OF_JOB = {
    "dedupe": "Find the duplicates in one file",
    "merge": "Link two files",
    "update": "Fold new rows into a master list",
}
CHOSEN_BY = {
    "you": "as you set it",
    "model": "as the method chose",
    "truth": "the most profitable level by the truth",
    "profit": "where the reward outweighs the penalty",
    "costs": "where linking costs least",
    "error bounds": "to keep within the error bounds",
}
_OUTPUT_LINES = {
    "households": "Households: {households:,}, of which {shared_households:,} have several members.",
    "suppressed": "On a suppression list: {suppressed:,}. The merged list marks them, and the tables "
    "unsuppressed and mailing leave them out.",
    "letters": "The mailing file has {letters:,} letters to {mailed:,} entities. Left out: {not_mailed:,}.",
}


def log_text(summary: dict[str, Any]) -> str:
    """Return the text of `output.log`."""
    warnings = [f"Warning: {warning}" for warning in summary["warnings"]]
    lines = [*work_lines(summary), *result_lines(summary), *accuracy_lines(summary), *warnings]
    return "\n".join(lines) + "\n"


def job_title(summary: dict[str, Any]) -> str:
    files = len(summary["inputs"])
    return f"Link {files} files" if files > 2 else KINDS_OF_JOB[summary["spec"]["kind"]]


def work_lines(summary: dict[str, Any]) -> list[str]:
    spec, counts = summary["spec"], summary["counts"]
    lines = [
        f"Read {each['name']}: {each['rows']:,} rows, {len(each['columns'])} columns."
        for each in summary["inputs"]
    ]
    lines += reading_notes(summary)
    lines.append(f"{job_title(summary)}. Method: {choice_text(METHODS, spec['method'])}.")
    lines += [f"Compared {' '.join(column_text(column, summary))}." for column in spec["columns"]]
    lines += spec.get("left_out", [])
    rate = f", {summary['comparisons_per_second']:,.0f} a second" if summary["comparisons_per_second"] else ""
    steps = ", ".join(f"{step} {seconds:.2f} s" for step, seconds in summary["timings"].items())
    return [
        *lines,
        f"Compared {counts['comparisons']:,} of {counts['possible_pairs']:,} pairs{rate}.",
        f"Time: {steps}.",
    ]


def reading_notes(summary: dict[str, Any]) -> list[str]:
    return [f"{each['name']}: {note}" for each in summary["inputs"] for note in each["notes"]]


def result_lines(summary: dict[str, Any]) -> list[str]:
    decisions = [f"Review decisions: {count:,}."] if (count := summary["counts"]["decisions"]) else []
    return [cut_off_line(summary), counts_line(summary), *decisions, *outcome_lines(summary)]


def cut_off_line(summary: dict[str, Any]) -> str:
    if summary["level"] is None:
        return "No cut-off is worth linking from."
    score = "probability" if summary["probabilities"] else "level"
    return f"Linked from {score} {summary['level']:.4g}, {CHOSEN_BY[summary['chosen_by']]}."


def counts_line(summary: dict[str, Any]) -> str:
    counts, rows = summary["counts"], sum(each["rows"] for each in summary["inputs"])
    return (
        f"Rows: {rows:,}. Entities: {counts['entities']:,}. "
        f"Links: {counts['links']:,}. Pairs that need a look: {counts['to_review']:,}."
    )


def outcome_lines(summary: dict[str, Any]) -> list[str]:
    """Describe the drawn links, an update's changes, the cautious merge rules and the expected cost."""
    lines = []
    if drawn := drawn_links(summary):
        lines.append(
            "Links in a plausible linkage: about {median:,}, and from {low:,} to {high:,} in 95% of "
            "them.".format(**drawn)
        )
    if cautious := [name for name, rule in summary["merge_rules"].items() if rule["rule"] in ("any", "all")]:
        lines.append(
            f"Where rows disagree, the merged list keeps the cautious value of: {', '.join(cautious)}."
        )
    outputs = summary.get("outputs") or {}  # A stored summary may have none.
    lines += [line.format(**outputs) for name, line in _OUTPUT_LINES.items() if name in outputs]
    if changes := summary["changes"]:
        lines.append(f"Changes: {', '.join(f'{count:,} {change}' for change, count in changes.items())}.")
    if costs := summary["costs"]:
        noun, total = total_text(costs)
        lines.append(f"Expected {noun}: {total}. Reviews that takes: {costs['reviews']:,}.")
    return lines


def drawn_links(summary: dict[str, Any]) -> dict[str, int] | None:
    """Return the `median`, `low` and `high` of the links in each sampled linkage, if there are any."""
    return summary["model"]["links_per_draw"] if summary["spec"]["method"]["name"] == "bayesian" else None


def total_text(costs: dict[str, Any]) -> tuple[str, str]:
    """Return whether the expected total is a cost or a gain, and how much."""
    total = costs["expected_total"]
    return "gain" if total < 0 else "cost", f"{abs(total):,.2f} {costs['currency']}".strip()


def accuracy_lines(summary: dict[str, Any]) -> list[str]:
    """Say what a truth or a checked sample has shown. A model's estimate of itself is never given."""
    lines = []
    if measured := summary["accuracy"]:
        lines.append(f"By the truth, {_measures(measured['links'], 'links')}")
        lines.append(f"Counting all pairs within entities, {_measures(measured['entities'], 'pairs')}")
        if unknown := summary["counts"].get("unknown_links"):
            lines.append(f"Links that are not scored, because their truth is unknown: {unknown:,}.")
    if checked := summary["checked"]:
        lines.append(_sample_line(checked))
    return lines or ["Accuracy has not been measured. That takes a truth, or answers to a random sample."]


def _sample_line(checked: dict[str, Any]) -> str:
    right = "too few to tell how many links are right"
    if precision := checked["precision"]:
        interval = f"95% interval {percent(precision['low'])} to {percent(precision['high'])}"
        right = f"{percent(precision['value'])} of the links are right (precision, {interval})"
    found = "too few to tell how many true matches were found."
    if recall := checked["recall"]:
        found = f"at most {percent(recall['high'])} of the true matches were found (recall). "
        found += checked["cannot_see"]
    return (
        f"From {checked['answered']} answers to a random sample of {checked['drawn']} pairs, "
        f"before review: {right}, and {found}"
    )


def column_text(column: dict[str, Any], summary: dict[str, Any]) -> tuple[str, str]:
    """Return what was compared, and how."""
    spec, compared = summary["spec"], Column.parse(column)
    layouts = [compared.names_in(source) for source in range(len(summary["inputs"]))]
    first, *others = dict.fromkeys(" + ".join(names) for names in layouts if names)
    what = f"{first} with {', '.join(others)}" if others else first
    if spec["method"]["name"] == "splink":
        return what, "by the Splink model's levels"
    if spec["method"]["name"] == "encoded":
        return what, "as Bloom filters"
    has_metric = compared.metric and spec["version"] > 1  # The automatic method of version 1 ignored it.
    if compared.kind and not (has_metric or uses_job_metric(Spec.parse(spec))):
        return what, f"as {COLUMN_TYPES[compared.kind].title.lower()}"
    return what, f"by {choice_text(METRICS, column['metric'] or spec['metric'])}"


def choice_text(registry: Registry, choice: dict[str, Any]) -> str:
    return registry[choice["name"]].described(Choice.parse(choice))


def _measures(found: dict[str, float | None], noun: str) -> str:
    right = f"there are no {noun} to score"
    if found["precision"] is not None:
        right = f"{percent(found['precision'])} of the {noun} are right (precision)"
    if found["recall"] is None:
        return f"{right}, and there are no true matches to find."
    return (
        f"{right}, and {percent(found['recall'])} of the true matches were found (recall). "
        f"F1 is {found['f1']:.3f}."
    )
