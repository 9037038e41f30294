"""What in one column will harm matching: blanks, stand-ins, invalid values and too little variety."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.strings import Strings
from linkwright.core.wording import counted
from linkwright.schema.column_type import ColumnType
from linkwright.schema.placeholders import written_placeholders
from linkwright.tables.cells import text, whole
from linkwright.text import names
from linkwright.text.folding import fold_all
from linkwright.text.patterns import is_among, matching

_MIN_FILLED = 0.8
_MIN_BITS = 2  # With fewer, over a quarter of all pairs agree by chance.
_GARBLED = "Ã[\u0080-¿]|â€|\ufffd"  # UTF-8 that was read as Windows-1252, or a character that was lost.


@dataclass(frozen=True)
class CheckedColumn:
    measures: dict[str, str | int | float]  # One line of the table `quality`. It quotes no cell.
    codes: np.ndarray  # Equal for values that mean the same. Blanks and stand-ins have 0.
    invalid: np.ndarray  # The rows whose value can't be of the column's type.


def check_column(name: str, cells: pa.ChunkedArray, kind: ColumnType) -> CheckedColumn:
    """Measure one column. Its `bits` are −log₂ of the probability that two of its rows agree."""
    written = EncodedColumn.of(pc.utf8_trim_whitespace(whole(cells)))
    values, counts = written.values.arrow(), written.counts()
    is_stand_in = written_placeholders(values, kind.name, counts) | kind.is_overused(counts)
    forms = _forms(values, kind)
    if kind.is_number:  # Matching passes over a zero, but as a count or a flag it is a true value.
        is_stand_in &= ~is_among(forms, {"0", "-0"})
    is_invalid = _is_invalid(values, forms, kind) & ~is_stand_in
    usable = EncodedColumn.of(pc.if_else(is_stand_in, text(""), forms), written.codes)

    sizes = usable.counts().astype(float)
    pairs, agreeing = sizes.sum() * (sizes.sum() - 1), (sizes * (sizes - 1)).sum()
    bits = float(np.log2(max(pairs, 1) / max(agreeing, 1)))
    filled, stand_ins, invalid = (int(own.sum()) for own in (counts, counts[is_stand_in], counts[is_invalid]))
    problems = []
    if filled < _MIN_FILLED * len(cells):
        problems.append(
            f"Empty in {counted(len(cells) - filled, 'row')}." if filled else "Empty in every row."
        )
    if stand_ins:
        problems.append(f"A stand-in for a missing value in {counted(stand_ins, 'row')}.")
    if invalid:
        problems.append(f"Not valid in {counted(invalid, 'row')}.")
    if default := kind.default_value:
        rows = int(counts[matching(forms, default.pattern) & ~is_stand_in].sum())
        if rows > max(default.max_share * filled, 5):
            problems.append(default.warning.format(rows=counted(rows, "row")))
    if agreeing and bits < _MIN_BITS and kind.role != "sex":
        problems.append("Too many rows agree by chance for it to tell them apart.")
    measures: dict[str, str | int | float] = {
        "column": name,
        "type": kind.name,
        "filled": round(filled / len(cells), 4),
        "distinct": int(np.count_nonzero(sizes)),
        "stand_ins": stand_ins,
        "invalid": invalid,
        "bits": round(bits, 1),
        "problems": " ".join(problems),
    }
    return CheckedColumn(measures, usable.codes, np.flatnonzero(is_invalid[written.codes]))


def _forms(values: pa.Array, kind: ColumnType) -> pa.Array:
    """Return the standard forms where those lose nothing, so that "St Ives" is "Saint Ives"."""
    if kind.is_lossless:
        return kind.standard_forms(values)
    if kind.role == "sex" and not is_among(fold_all(values), set(names.TITLES) - {"m"}).any():
        return kind.standard_forms(values)  # Titles stay as they are, since Miss is not Mrs.
    return pc.utf8_lower(values)


def _is_invalid(values: pa.Array, forms: pa.Array, kind: ColumnType) -> np.ndarray:
    invalid = Strings.of(forms).lengths == 0 if kind.role != "sex" else np.zeros(len(values), bool)
    if Strings.of(values).chars.max(initial=0) >= 128:
        invalid |= matching(values, _GARBLED)
    if kind.is_invalid:
        invalid |= kind.is_invalid(forms)
    return invalid
