"""What a job did, in words, from its summary."""

from typing import Any

from linkwright.declarations import Registry
from linkwright.metrics import METRICS
from linkwright.models import METHODS
from linkwright.prepare.kinds import KINDS
from linkwright.spec import Choice

KINDS_OF_JOB = {
    "dedupe": "Find the duplicates in one file",
    "merge": "Link two files",
    "update": "Fold new rows into a master list",
}
_CHOSEN_BY = {
    "you": "as you set it",
    "model": "as the method chose",
    "truth": "the most profitable level by the truth",
    "profit": "where the reward outweighs the penalty",
    "costs": "where linking costs least",
    "error bounds": "to keep within the error bounds",
}


def log_text(summary: dict[str, Any]) -> str:
    """`output.log`."""
    warnings = [f"Warning: {warning}" for warning in summary["warnings"]]
    return (
        "\n".join([*work_lines(summary), *result_lines(summary), *accuracy_lines(summary), *warnings]) + "\n"
    )


def work_lines(summary: dict[str, Any]) -> list[str]:
    spec, counts = summary["spec"], summary["counts"]
    lines = [
        f"Read {each['name']}: {each['rows']:,} rows, {len(each['columns'])} columns."
        for each in summary["inputs"]
    ]
    lines += reading_notes(summary)
    lines.append(f"{KINDS_OF_JOB[spec['kind']]}. Method: {choice_text(METHODS, spec['method'])}.")
    lines += [f"Compared {' '.join(column_text(column, summary))}." for column in spec["columns"]]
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
    return f"Linked from {score} {summary['level']:.4g}, {_CHOSEN_BY[summary['chosen_by']]}."


def counts_line(summary: dict[str, Any]) -> str:
    counts = summary["counts"]
    return (
        f"Rows: {counts['rows_a'] + counts['rows_b']:,}. Entities: {counts['entities']:,}. "
        f"Links: {counts['links']:,}. Pairs that need a look: {counts['to_review']:,}."
    )


def outcome_lines(summary: dict[str, Any]) -> list[str]:
    """An update's changes and the expected cost, where the job has them."""
    lines = []
    if changes := summary["changes"]:
        lines.append(f"Changes: {', '.join(f'{count:,} {change}' for change, count in changes.items())}.")
    if costs := summary["costs"]:
        noun, total = total_text(costs)
        lines.append(f"Expected {noun}: {total}. Reviews that takes: {costs['reviews']:,}.")
    return lines


def total_text(costs: dict[str, Any]) -> tuple[str, str]:
    """Whether the expected total is a cost or a gain, and how much."""
    total = costs["expected_total"]
    return "gain" if total < 0 else "cost", f"{abs(total):,.2f} {costs['currency']}".strip()


def accuracy_lines(summary: dict[str, Any]) -> list[str]:
    lines = []
    if measured := summary["accuracy"]:
        lines += [
            f"Against the truth, {what} have {_measures(measured[what])}." for what in ("links", "entities")
        ]
    if (estimate := summary["estimate"]) and not measured and estimate["f1"] is not None:
        lines.append(f"Estimated from the probabilities, not measured: {_measures(estimate)}.")
    if checked := summary["checked"]:
        ranges = [
            f"{name} {found['value']:.3f} (95% interval {found['low']:.3f} to {found['high']:.3f})"
            if (found := checked[name])
            else f"too few answers for {name}"
            for name in ("precision", "recall")
        ]
        lines.append(
            f"From {checked['answered']} answers to a random sample of {checked['drawn']} pairs, "
            f"before review: {', '.join(ranges)}. {checked['cannot_see']}"
        )
    return lines


def column_text(column: dict[str, Any], summary: dict[str, Any]) -> tuple[str, str]:
    """What was compared, and how."""
    a, b = " + ".join(column["a"]), " + ".join(column["b"] or column["a"])
    by_kind = column["kind"] and not METHODS[summary["spec"]["method"]["name"]].uses_metrics
    how = (
        f"as {KINDS[column['kind']].title.lower()}"
        if by_kind
        else f"by {choice_text(METRICS, column['metric'] or summary['spec']['metric'])}"
    )
    return a if a == b else f"{a} with {b}", how


def choice_text(registry: Registry, choice: dict[str, Any]) -> str:
    return registry[choice["name"]].described(Choice.parse(choice))


def _measures(found: dict[str, float | None]) -> str:
    names = {"precision": "precision", "recall": "recall", "f1": "F1"}
    return ", ".join(
        f"{name} {'unknown' if found[key] is None else f'{found[key]:.3f}'}" for key, name in names.items()
    )
