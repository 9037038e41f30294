"""Pairs to review in a spreadsheet. With its verdicts filled in, a sheet is read like exported decisions."""

import pyarrow as pa

from linkwright.merge.layout import blanks, distinct_names
from linkwright.results.result import Result
from linkwright.sources.decisions import Reason, decisions_table, key_text

# Each sheet's table of pairs, and why they are asked about.
SHEETS: dict[str, tuple[str, Reason]] = {"to_review": ("queue", "doubt"), "to_check": ("sample", "sample")}


def review_sheet(result: Result, name: str) -> pa.Table:
    """Return an empty verdict, the two rows' compared values side by side, and what names the rows.

    The score is left out of the accuracy sample, where it would sway the answers.
    """
    table, reason = SHEETS[name]
    pairs, inputs, decided = result.table(table), result.inputs, result.decided
    rows = {"a": pairs["#left"].to_numpy(), "b": pairs["#right"].to_numpy()}
    own = dict.fromkeys(decisions_table([]).column_names, blanks(len(pairs))) | {"score": pairs["score"]}
    own["reason"] = pa.repeat(pa.scalar(reason, pa.large_string()), len(pairs))
    for side, at in rows.items():
        own[f"id_{side}"], own[f"source_{side}"] = pairs[f"id_{side}"], pairs[f"source_{side}"]
        del own[f"entity_{side}"]
        own[f"key_{side}"] = pa.array(map(key_text, decided.keys[at].tolist()), pa.large_string())
    columns = result.spec.columns
    names = distinct_names([f"{column.label} ({side})" for column in columns for side in rows], own, "_")
    values = [inputs.cells(column).take(at) for column in columns for at in rows.values()]
    if reason == "sample":
        del own["score"]
    return pa.table({"verdict": own.pop("verdict")} | dict(zip(names, values, strict=True)) | own)
