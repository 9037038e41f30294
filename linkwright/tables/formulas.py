"""Keeping spreadsheets from running a CSV file's cells, by an apostrophe that reading takes off again."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.tables.cells import concatenated, raw

# Apostrophes already in front count too: that makes the guard reversible for every cell.
_FORMULA = r"^'*(?:[\t\r]|\s*[=+\-@])"
# A signed number is no formula, and nor are digits with only a space between them, as in +44 20 7946 0000.
# But a spreadsheet works out +1-555-123-4567 as -5244.
_NUMBER = r"[0-9.,]*(?:[0-9][eE][+\-]?[0-9]+)?|-+"
_SPACED_DIGITS = r"[0-9 ().,/\-]*[0-9)] +[0-9(][0-9 ().,/\-]*"
_NUMBER_OR_PHONE = rf"^'* *[+\-] *(?:{_NUMBER}|{_SPACED_DIGITS}) *$"


def make_inert(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before each cell that a spreadsheet would run."""
    chosen = _formulas(cells, b"'=+-@ \t\r\n\f")
    if chosen is None:
        return cells
    return pc.replace_with_mask(cells, chosen, concatenated("'", cells.filter(chosen)))


def restore(cells: pa.Array) -> pa.Array:
    """Undo `make_inert`."""
    chosen = _formulas(cells, b"'")
    if chosen is None:
        return cells
    return pc.replace_with_mask(cells, chosen, pc.utf8_slice_codeunits(cells.filter(chosen), 1))


def unwrap_text(cells: pa.Array) -> pa.Array:
    """Read `="00501"` as `00501`. Programs export that formula so that a spreadsheet keeps the zeros."""
    if _formulas(cells, b"=") is None:
        return cells
    return pc.replace_substring_regex(cells, r'^="([^"]*)"$', r"\1")


def _formulas(cells: pa.Array, first_characters: bytes) -> pa.Array | None:
    """Return which cells start with one of the characters and look like a formula, or None for none."""
    data, starts = raw(cells)
    if not len(data):
        return None
    wanted = np.zeros(256, bool)
    wanted[list(first_characters)] = True
    chosen = wanted[data.take(starts[:-1], mode="clip")] & (starts[1:] > starts[:-1])
    if not chosen.any():
        return None
    suspects = cells.filter(pa.array(chosen))
    live = pc.and_not(
        pc.match_substring_regex(suspects, _FORMULA), pc.match_substring_regex(suspects, _NUMBER_OR_PHONE)
    )
    chosen[chosen] = live.to_numpy(zero_copy_only=False)
    return pa.array(chosen) if chosen.any() else None
