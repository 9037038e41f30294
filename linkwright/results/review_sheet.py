"""Questions to answer in a spreadsheet, which is then read like exported decisions."""

from collections.abc import Callable
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.merge.distinct_values import SEPARATOR
from linkwright.results.result import Result
from linkwright.sources.decisions import Reason, decisions_table, key_text, names_text
from linkwright.tables.cells import TEXT, blanks, text, whole
from linkwright.tables.column_names import side_by_side


def _pairs_sheet(result: Result, table: str, reason: Reason) -> pa.Table:
    """Return an empty verdict, the two rows' compared values side by side, and what names the rows.

    The score is left out of the accuracy sample, where it would sway the answers.
    """
    pairs = result.table(table)
    own = _answer_columns(result, pairs, reason)
    values = [
        result.inputs.cells(c).take(pairs[side]) for c in result.spec.columns for side in ("#left", "#right")
    ]
    if reason == "sample":
        del own["score"]
    return _laid_out(result, {"verdict": own.pop("verdict")}, values, own)


def _questions_sheet(result: Result) -> pa.Table:
    """Return a line for each question about two groups, with all the values of each."""
    questions = result.table("questions")
    own = _answer_columns(result, questions, "doubt")
    first = {"verdict": own.pop("verdict"), "note": blanks(len(questions))}
    first |= {name: questions[f"#{name}"] for name in ("asked", "pattern", "pairs")}
    sides = [whole(questions[f"#rows_{side}"]) for side in "ab"]
    values = [
        _distinct(result.inputs.cells(column), rows) for column in result.spec.columns for rows in sides
    ]
    for side, rows in zip("ab", sides, strict=True):
        others = [names_text(result.names(each[1:])) for each in rows.to_pylist()]
        own[f"others_{side}"] = pa.array(others, TEXT)
    return _laid_out(result, first, values, own)


SHEETS: dict[str, Callable[[Result], pa.Table]] = {
    "questions": _questions_sheet,
    "to_review": partial(_pairs_sheet, table="queue", reason="doubt"),
    "to_check": partial(_pairs_sheet, table="sample", reason="sample"),
    "suggestions": lambda result: result.table("suggestions"),  # Given back, it is a vocabulary.
}


def _answer_columns(result: Result, pairs: pa.Table, reason: Reason) -> dict[str, pa.Array]:
    """Return the columns of exported decisions for these pairs, with no answer yet, and their scores."""
    own = dict.fromkeys(decisions_table([]).column_names, blanks(len(pairs))) | {"score": pairs["score"]}
    own["reason"] = pa.repeat(text(reason), len(pairs))
    for side, rows in (("a", "#left"), ("b", "#right")):
        own[f"id_{side}"], own[f"source_{side}"] = pairs[f"id_{side}"], pairs[f"source_{side}"]
        del own[f"entity_{side}"]
        keys = result.decided.keys[pairs[rows].to_numpy()]
        own[f"key_{side}"] = pa.array(map(key_text, keys.tolist()), TEXT)
    return own


def _laid_out(
    result: Result, first: dict[str, pa.Array], values: list[pa.Array], last: dict[str, pa.Array]
) -> pa.Table:
    headers = [f"{column.label} ({side})" for column in result.spec.columns for side in "ab"]
    return side_by_side(first, pa.table(values, headers), last, "_")


def _distinct(cells: pa.ChunkedArray, groups: pa.Array) -> pa.Array:
    """Return the different values of each group of rows, joined in one cell."""
    values = pa.table({"group": pc.list_parent_indices(groups), "value": cells.take(groups.flatten())})
    lists = values.group_by("group", use_threads=False).aggregate([("value", "list")]).sort_by("group")
    joined = [SEPARATOR.join(filter(None, dict.fromkeys(each))) for each in lists["value_list"].to_pylist()]
    return pa.array(joined, TEXT)
