"""The tables that a result has only on request: households, mailing, suppression, a merge plan and so on."""

from collections.abc import Iterable

from linkwright.core.scope import SOURCE_NAMES
from linkwright.sources.inputs import Inputs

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
