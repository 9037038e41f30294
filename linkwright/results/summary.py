"""`summary.json`. Its keys:

spec           The resolved spec, which runs the job again.
inputs         For each file: `name`, `rows`, `columns`, and `notes` on what reading skipped or assumed.
probabilities  Whether scores are probabilities, and not levels.
level          Linking starts here (null: nothing is linked), `chosen_by` you, model, truth, profit, costs or
               error bounds. Reviewing starts at `review_from`. Every pair from `kept_from` up was kept.
counts         `rows_a`, `rows_b`, `entities`, `groups` (entities of several rows), `links`, `sure_links`,
               `doubtful_links`, `review`, `to_review` (unanswered review pairs and doubtful links),
               `decisions`, `unmatched_a`, `unmatched_b`, `comparisons`, `possible_pairs`, `unknown_pairs`
               (those that the truth can't judge) and `unknown_links` (the links among them). A sure link
               scores 0.9 or more, or was confirmed by a reviewer or a rule. More files add `rows_c`,
               `unmatched_c` and so on.
concluded      When the result was worked out, in ISO 8601 and UTC.
timings        Seconds by step, with their `total`. Beside it, `comparisons_per_second`.
accuracy       With truth: `precision`, `recall` and `f1` of the `links`, and of all pairs within `entities`.
profit         With truth: what `per_link`, `rates` and `counts` choose (`evaluate.profit.BestLevel`).
estimate       With fair probabilities: `precision`, `recall`, `f1` and `profit` expected of the links.
               It is the model's opinion of itself, and no measurement.
checked        Once the sample has answers: `review.sample.SampleAccuracy`.
costs          With costs or actions: `expected_total`, `reviews`, and each action's `intervals`.
changes        For an update: how many lines of each kind the change report has.
merge_rules    For each column of the merged list: its `rule`, `by`, and the `address` that it is part of.
outputs        For those asked for: `households`, `shared_households` (of several entities), `letters`,
               `mailed` and `not_mailed` (entities), and `suppressed`.
holdings       Fingerprints of the files that the merged list holds, for the next update.
model          What the method learned.
warnings       Sentences for the user.
stats          `stats.csv`, as a list of numbers for each column. So is `estimates`, the stored table.
histogram      `levels`, `pairs` and `true_pairs`.

A key that doesn't apply is null.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow.compute as pc

from linkwright.core.scope import SOURCE_NAMES
from linkwright.core.scores import SURE_FROM
from linkwright.evaluate.costs import LINK, REVIEW, expected_cost, stakes
from linkwright.evaluate.profit import best_levels
from linkwright.evaluate.stats import accuracy, expected_matches, held_out_unknown, histogram_of, measured
from linkwright.outputs.edits import edit_warnings
from linkwright.results.downloads import asked_tables
from linkwright.results.result import Result
from linkwright.results.row_tables import CHANGES
from linkwright.review.queue import needing_a_look
from linkwright.review.sample import check
from linkwright.update.holdings import holdings_after


def summarise(result: Result) -> dict[str, Any]:
    inputs, spec, scores, bands = result.inputs, result.spec, result.scores, result.bands
    stats, truth = result.table("stats"), inputs.truth is not None
    estimated = "estimates" in result.table_names
    comparing = result.timings.get("compare")
    outputs = asked_tables(inputs, spec.outputs)
    holdings = holdings_after(inputs, spec, result.decided.keys, result.entity_ids)
    summary = {
        "spec": spec.model_dump(mode="json"),
        "inputs": [
            {"name": table.name, "rows": len(table), "columns": table.columns, "notes": table.notes}
            for table in inputs.tables
        ],
        "probabilities": bands.probabilities,
        "level": bands.level,
        "chosen_by": bands.chosen_by,
        "review_from": bands.review_from,
        "kept_from": scores.kept_from,
        "counts": counts_of(result),
        "concluded": datetime.now(UTC).isoformat(timespec="seconds"),
        "timings": {**result.timings, "total": sum(result.timings.values())},
        "comparisons_per_second": scores.comparisons / comparing if comparing else None,
        "accuracy": _accuracy(result) if truth else None,
        "profit": _profit(result) if truth else None,
        "estimate": _estimate(result) if estimated else None,
        "checked": _checked(result),
        "costs": _costs(result) if bands.actions else None,
        "changes": _changes(result) if spec.kind == "update" else None,
        "merge_rules": {c.name: dict(c.rule, address=c.address) for c in result.merged_columns},
        "model": scores.model,
        "warnings": [*scores.warnings, *bands.warnings, *inputs.reviews.warnings, *_merge_warnings(result)],
        "stats": stats.to_pydict(),
        "estimates": result.table("estimates").to_pydict() if estimated else None,
        "histogram": vars(histogram_of(inputs, scores, result.grid)),
        "outputs": result.outputs.counts(outputs) if outputs else {},
        "holdings": holdings.model_dump(mode="json"),
    }
    return json.loads(json.dumps(summary, default=lambda array: array.tolist()))


def counts_of(result: Result) -> dict[str, int]:
    decided, scope = result.decided, result.inputs.scope
    linked, unanswered = decided.decision == LINK, needing_a_look(decided, result.bands)
    likely, unknown = decided.score >= SURE_FROM, result.inputs.unknown
    return {
        **_by_source("rows", scope.sizes),
        "entities": len(decided.sizes),
        "groups": np.sum(decided.sizes > 1),
        "links": linked.sum(),
        "sure_links": np.sum(linked & (likely | decided.confirmed)),
        "doubtful_links": np.sum(linked & unanswered),
        "review": np.sum(decided.decision == REVIEW),
        "to_review": unanswered.sum(),
        "decisions": len(result.inputs.reviews.decisions),
        **_by_source("unmatched", [own.sum() for own in scope.split(result.unmatched)]),
        "comparisons": result.scores.comparisons,
        "possible_pairs": scope.pair_count,
        "unknown_pairs": len(unknown),
        "unknown_links": unknown.contains(decided.left[linked], decided.right[linked]).sum(),
    }


def _by_source(prefix: str, counts: Sequence[int]) -> dict[str, int]:
    """Name a count for each source. A job with one source still has a count of 0 for b."""
    named = {f"{prefix}_{name}": count for name, count in zip(SOURCE_NAMES, counts, strict=False)}
    return {f"{prefix}_a": 0, f"{prefix}_b": 0} | named


def _accuracy(result: Result) -> dict[str, Any]:
    """Return the pairwise accuracy of the links, and of all pairs within entities, by the truth."""
    inputs, scores, decided = result.inputs, result.scores, result.decided
    scope, truth = inputs.scope, inputs.truth
    assert truth is not None
    truth = truth[measured(inputs, scores, truth.left, truth.right)]
    linked = (decided.decision == LINK) & measured(inputs, scores, decided.left, decided.right)
    right = truth.contains(decided.left[linked], decided.right[linked])
    rows = np.arange(scope.rows)
    is_measured = measured(inputs, scores, rows, rows)
    counts = scope.counts(decided.entity, len(decided.sizes), is_measured)
    unknown = held_out_unknown(inputs, scores)
    unknown_within = np.sum(decided.entity[unknown.left] == decided.entity[unknown.right])
    within = np.sum(scope.pairs_among(counts)) - unknown_within
    joined = decided.entity[truth.left] == decided.entity[truth.right]
    return {
        "links": accuracy(right.sum(), len(right), len(truth)),
        "entities": accuracy(joined.sum(), within, len(truth)),
    }


def _profit(result: Result) -> dict[str, Any]:
    chosen = best_levels(result.table("stats"), result.spec.penalty, result.spec.reward)
    return {name: asdict(best) for name, best in chosen.items()}


def _estimate(result: Result) -> dict[str, float | None]:
    probability, linked = result.probabilities, result.decided.decision == LINK
    right, links = probability[linked].sum(), linked.sum()
    penalty, reward = stakes(result.spec)
    profit = reward * right - penalty * (links - right)
    return accuracy(right, links, expected_matches(probability)) | {"profit": profit}


def _checked(result: Result) -> dict[str, Any] | None:
    if not any(decision.reason == "sample" for decision in result.inputs.reviews.decisions):
        return None
    answers = {
        pair: verdict == "same" for pair, verdict in result.sample_answers.items() if verdict != "unsure"
    }
    checked = check(result.sample, answers, result.inputs.scope.pair_count)
    return asdict(checked) if checked.answered else None


def _costs(result: Result) -> dict[str, Any]:
    bands, decision, probability = result.bands, result.decided.decision, result.probabilities
    starts = [interval.start for interval in bands.intervals]
    pairs = np.bincount(np.searchsorted(starts, probability, side="right") - 1, minlength=len(starts))
    return {
        "currency": result.spec.costs.currency if result.spec.costs else "",
        "expected_total": expected_cost(bands.actions, probability, decision),
        "reviews": np.sum((decision == REVIEW) & (result.decided.review < 0)),
        "intervals": [
            {"action": each.action.name, "from": each.start, "to": each.end, "pairs": count}
            for each, count in zip(bands.intervals, pairs, strict=True)
        ],
    }


def _changes(result: Result) -> dict[str, int]:
    counted = pc.value_counts(result.table("changes")["change"]).to_pylist()
    return dict.fromkeys(CHANGES, 0) | {count["values"]: count["counts"] for count in counted}


def _merge_warnings(result: Result) -> list[str]:
    """Say which cells and rows a total leaves out, and which hand edits have no effect."""
    warnings = []
    if any(column.rule.rule == "sum" for column in result.merged_columns):  # This spares others the merging.
        warnings += [
            f"Cells of {each.column.name} that are not numbers, and are in no total: {len(each.lost):,}. "
            "They are among the values that are not in the merged list (lost)."
            for each in result.filled
            if each.column.rule.rule == "sum" and len(each.lost)
        ]
    if again := len(result.sent_again):
        warnings.append(
            f"New rows that the totals held already, and that were not added again: {again:,}. If they only "
            "look like earlier rows, add a column that tells them apart, such as their date."
        )
    if result.inputs.edits:
        warnings += edit_warnings(result.filled, *result.edits_to_make)
    return warnings
