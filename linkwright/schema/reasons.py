"""Why each column is compared or left out, in a user's words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from linkwright.schema.proposal import Proposal

RESERVED = "It holds the rows' ids, their true matches or marks that Linkwright added."
EMPTY = "It holds only blanks and stand-ins."
COUNTS_ROWS = "It only numbers the rows."
UNPAIRED = "No column of another file seems to hold the same thing."
CONSTANT = "It holds only one value."
DISAGREES = "Rows that clearly match agree on it little more than any two rows do."
NO_SIGN = "There are many columns, and nothing shows that this one tells rows apart."
ENOUGH_OTHERS = "Other columns tell the rows apart better."

_MAX_LISTED = 8


class ColumnReason(NamedTuple):
    source: int
    name: str
    is_compared: bool
    text: str  # One or more whole sentences.


def why_compared(column: Proposal) -> str:
    """Return what the column was taken for, and on what grounds."""
    sentences = [column.note] if column.note else []
    if column.is_whole:
        sentences.append("Its parts are joined and taken as one.")
    elif not (column.note or column.kind.is_vague or column.agreement.exceeds(0.1)):
        grounds = "name and values" if column.is_labelled else "values"
        sentences.append(f"It was recognised by its {grounds}.")
    if column.agreement.exceeds(0.1):
        how_often = "nearly always" if column.agreement.kappa > 0.85 else "often"
        sentences.append(f"Rows that clearly match {how_often} agree on it.")
    return " ".join(sentences) or "It may help to tell rows apart."


def log_lines(reasons: Iterable[ColumnReason], file_names: Sequence[str]) -> list[str]:
    """Return a line for each file's columns that were left out for one reason."""
    grouped = defaultdict(list)
    for reason in reasons:
        if not reason.is_compared and reason.text != RESERVED:
            grouped[reason.source, reason.text].append(reason.name)
    lines = []
    for (source, text), names in grouped.items():
        listed = ", ".join(names[:_MAX_LISTED])
        if len(names) > _MAX_LISTED:
            listed += f" and {len(names) - _MAX_LISTED:,} more"
        if len(names) > 1:
            text = f"For each: {text}"
        lines.append(f"Left out of {file_names[source]}: {listed}. {text}")
    return lines
