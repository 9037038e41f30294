"""What a job did, in words, from its summary."""

from typing import Any

from linkwright.models import METHODS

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
    lines.append(f"Kind of job: {spec['kind']}. Method: {choice_text(spec['method'])}.")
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
    counts, score = summary["counts"], "probability" if summary["probabilities"] else "level"
    level, why = summary["level"], _CHOSEN_BY[summary["chosen_by"]]
    lines = [
        "No cut-off is worth linking from." if level is None else f"Linked from {score} {level:.4g}, {why}.",
        f"Rows: {counts['rows_a'] + counts['rows_b']:,}. Entities: {counts['entities']:,}. "
        f"Links: {counts['links']:,}. Pairs that need a look: {counts['to_review']:,}.",
    ]
    if counts["decisions"]:
        lines.append(f"Review decisions: {counts['decisions']:,}.")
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
        f"as {column['kind']}"
        if by_kind
        else f"by {choice_text(column['metric'] or summary['spec']['metric'])}"
    )
    return a if a == b else f"{a} with {b}", how


def choice_text(choice: dict[str, Any]) -> str:
    given = [f"{name} {value}" for name, value in choice["parameters"].items() if value is not None]
    return f"{choice['name']} ({', '.join(given)})" if given else choice["name"]


def _measures(found: dict[str, float | None]) -> str:
    names = {"precision": "precision", "recall": "recall", "f1": "F1"}
    return ", ".join(
        f"{name} {'unknown' if found[key] is None else f'{found[key]:.3f}'}" for key, name in names.items()
    )
