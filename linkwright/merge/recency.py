"""When each row was written, for the merge rules `newest` and `oldest`.

A moment is the number YYYYMMDDhhmmss, or 0 where a row has no date.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.scope import Scope
from linkwright.merge.layout import ColumnLayout
from linkwright.schema import plain_type
from linkwright.schema.placeholders import written_placeholders
from linkwright.sources.sources import Sources
from linkwright.tables.cells import TEXT
from linkwright.text import dates
from linkwright.text.patterns import matching

UNDATED = "undated"
MIN_DAY, MAX_DAY = 1800_00_00, 2100_12_31
SAYS_LAST_CHANGE = re.compile(r"updat|modif|chang|edit|last|seen", re.IGNORECASE)  # In a header.
MAX_CELLS_TRIED = 1000  # Of each file, to tell whether a column holds dates.

_TIME = r"[Tt ]\s*\d\d?:\d\d.*"
_CLOCK = r"(?P<h>\d\d?):(?P<m>\d\d):?(?P<s>\d{0,2})[.\d ]*(?P<half>(?i)[ap]?)"
# Three numbers, a year and a month, or a month's name beside a year.
_WRITTEN_OUT = (
    r"^\d{1,4}\D{1,3}\d{1,2}\D{1,3}\d{1,4}\D?$|^\d{4}[-/.]\d\d?$|^\d\d?[-/.]\d{4}$|"
    r"\pL{3}.*\b\d{4}\b|\b\d{4}\b.*\pL{3}|^\d\d?\W?\pL{3,}\W{0,2}\d\d$"
)
_COMPACT = r"^(19|20)\d{6}$"
_BARE_NUMBER = r"^\d{4,8}(\.\d+)?$"
_DATE_HEADER = re.compile(
    r"date|datum|fecha|year|updated|created|modified|changed|joined|seen|added|dob|born"
)


def moments(column: ColumnLayout, cells: pa.ChunkedArray, scope: Scope) -> np.ndarray:
    """Return the moment in each row's cell. Each source has its own order of day and month."""
    return np.concatenate([moments_in(column, own) for own in scope.split(cells)])


def holds_dates(sources: Sources, column: ColumnLayout) -> bool:
    """Return whether most of the column's real values are dates, in any source."""
    for cells in sources.scope.split(column.cells(sources)):
        distinct = pc.unique(cells)[:MAX_CELLS_TRIED]
        real = distinct.filter(~written_placeholders(distinct, plain_type("date").name))
        if 2 * np.count_nonzero(moments_in(column, pa.chunked_array([real]))) > len(real):
            return True
    return False


def value_moments(as_of: pa.ChunkedArray, of_rows: np.ndarray) -> np.ndarray:
    """Return the rows' moments, corrected where an earlier merged list gives a value a date of its own."""
    digits = pc.replace_substring_regex(as_of.combine_chunks(), r"\D", "")
    dated = np.isin(pc.utf8_length(digits).to_numpy(), (8, 14))
    found = np.where(pc.equal(as_of, UNDATED).to_numpy(), 0, of_rows)
    found[dated] = pc.utf8_rpad(digits.filter(dated), 14, "0").cast(pa.int64()).to_numpy()
    return found


def moment_texts(found: np.ndarray) -> pa.Array:
    """Write moments as `value_moments` reads them: in ISO 8601, with the time only if there is one."""
    texts = pc.replace_substring_regex(
        pa.array(found).cast(TEXT), r"^(....)(..)(..)(..)(..)(..)$", r"\1-\2-\3 \4:\5:\6"
    )
    return pc.replace_substring_regex(pc.replace_substring(texts, " 00:00:00", ""), "^0$", UNDATED)


def moments_in(column: ColumnLayout, cells: pa.ChunkedArray) -> np.ndarray:
    """Return the moment in each of some cells that all write day and month in one order."""
    encoded = cells.combine_chunks().dictionary_encode()
    days = _days(column, encoded.dictionary)
    found = np.where(days > 0, days * 10**6 + _times(encoded.dictionary), 0)
    return found[encoded.indices.to_numpy()]


def _days(column: ColumnLayout, values: pa.Array) -> np.ndarray:
    """Return each value as the number YYYYMMDD, or 0.

    Any id or postcode could be read as a spreadsheet's day number, so a bare number is a date only under
    a header that says so.
    """
    shapes = _WRITTEN_OUT
    if _DATE_HEADER.search(column.name.lower()):
        shapes += f"|{_BARE_NUMBER}"
    elif not (column.type and column.type.is_code):
        shapes += f"|{_COMPACT}"
    untimed = pc.utf8_trim_whitespace(pc.replace_substring_regex(values, _TIME, ""))
    shaped = matching(untimed, shapes) & (not column.holds_ids)
    days = np.zeros(len(values), np.int64)
    if shaped.any():
        parsed = dates.standardise(untimed.filter(shaped))
        whole = (pc.utf8_length(parsed).to_numpy() == 8) & ~plain_type("date").is_placeholder(parsed)
        days[np.flatnonzero(shaped)[whole]] = parsed.filter(whole).cast(pa.int64()).to_numpy()
    plausible = (days >= MIN_DAY) & (days <= MAX_DAY) & (days // 100 % 100 <= 12) & (days % 100 <= 31)
    return np.where(plausible, days, 0)


def _times(values: pa.Array) -> np.ndarray:
    """Return each value's time of day as the number hhmmss."""
    clock = pc.extract_regex(values, _CLOCK)
    hour, minute, second = (
        pc.utf8_lpad(clock.field(unit), 1, "0").cast(pa.int64()).to_numpy() for unit in "hms"
    )
    am, pm = (pc.equal(pc.utf8_lower(clock.field("half")), half).to_numpy(False) for half in "ap")
    return np.where(am | pm, hour % 12 + 12 * pm, hour) * 10**4 + minute * 100 + second
