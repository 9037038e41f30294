"""The tables that a result has only on request: households, mailing, suppression, a merge plan and so on."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from linkwright.core.scope import SOURCE_NAMES
from linkwright.outputs.edits import edit_warnings
from linkwright.outputs.merge_plan import merge_plan_table, survivors
from linkwright.outputs.tables import original_table
from linkwright.sources.edits import edits_table
from linkwright.sources.inputs import Inputs

if TYPE_CHECKING:
    from linkwright.results.result import Result

EXTRA_TABLES = {
    "households": "Each row's household",
    "mailing": "The mailing file",
    "not_mailed": "Who is not in the mailing file, and why",
    "related": "Related companies",
    "merge_plan": "The merge plan",
    "suppressed": "Who is on a suppression list, and why",
    "unsuppressed": "The merged list without those on a suppression list",
    **{f"original_{name}": f"File {name.upper()} with entity_id added" for name in SOURCE_NAMES},
    "edits": "Hand edits",
}


def tables_of_outputs(outputs: Iterable[str], sources: int, *, suppresses: bool) -> list[str]:
    """Return the tables that these outputs stand for. Any other name stands for itself."""
    stand_for = {
        "mailing": ["mailing", "not_mailed"],
        "originals": [f"original_{name}" for name in SOURCE_NAMES[:sources]],
    }
    names = [table for output in outputs for table in stand_for.get(output, [output])]
    return list(dict.fromkeys(names + (["suppressed", "unsuppressed"] if suppresses else [])))


def asked_tables(inputs: Inputs, outputs: Iterable[str]) -> list[str]:
    """Return the tables of these outputs, and those of a job's edits and suppression lists."""
    names = [*outputs, *(["edits"] if inputs.edits else [])]
    return tables_of_outputs(names, len(inputs.tables), suppresses=bool(inputs.suppression))


def extra_builders(result: "Result") -> dict[str, Callable[[], pa.Table]]:
    inputs, decided = result.inputs, result.decided

    def merge_plan() -> pa.Table:
        keep = survivors(inputs, result.spec, decided, result.merged_columns)
        has_probabilities = result.bands.probabilities or inputs.truth is not None
        probability = result.probabilities if has_probabilities else None
        return merge_plan_table(inputs, decided, result.entity_ids, keep, probability, result.scores.outcomes)

    def original(source: int) -> pa.Table:
        return original_table(inputs, source, result.entity_ids.take(decided.entity))

    builders: dict[str, Callable[[], pa.Table]] = {
        "households": lambda: result.outputs.households(),
        "mailing": lambda: result.outputs.mailing(),
        "not_mailed": lambda: result.outputs.not_mailed(),
        "related": lambda: result.outputs.related(),
        "merge_plan": merge_plan,
        "edits": lambda: edits_table(result.edits),
    }
    builders |= {f"original_{name}": partial(original, at) for at, name in enumerate(inputs.scope.names)}
    if inputs.suppression:
        builders["suppressed"] = lambda: result.outputs.suppressed()
        builders["unsuppressed"] = lambda: result.outputs.unsuppressed(result.table("merged"))
    return builders


def output_counts(result: "Result") -> dict[str, int]:
    """Return the figures of the extra tables that the job asks for."""
    asked = asked_tables(result.inputs, result.spec.outputs)
    return result.outputs.counts(asked) if asked else {}


def merge_warnings(result: "Result") -> list[str]:
    """Say which cells and rows a total leaves out, and which hand edits have no effect."""
    warnings = []
    if any(column.rule.rule == "sum" for column in result.merged_columns):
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
