"""A column type: how it is recognised, standardised, blocked, compared and merged."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from linkwright.core.strings import Strings
from linkwright.declarations import Declaration
from linkwright.levels.comparison import SWAPPED, Comparison
from linkwright.levels.constraints import Constraint
from linkwright.schema.sample import Sample
from linkwright.spec import SourceColumn
from linkwright.text.patterns import is_among, matching

# What a column says about its row. The model's latent classes are declared in these terms: a household
# shares the fields of the role "place", and twins also those of "surname" and "birth".
Role = Literal["given", "surname", "birth", "sex", "personal", "contact", "place", "name", "other"]

# What databases and pandas write for an empty cell. The names Null and Nan are spelt otherwise.
NULL_MARKS = ("NULL", "null", "NaN", "nan", "\\N")
PLACEHOLDER_WORDS = (
    "unknown", "unk", "n a", "none", "missing", "not known", "not given", "not available", "not provided",
    "not applicable", "not stated", "no name", "noname", "tbd", "tbc", "xx", "xxx", "xxxx", "blank",
    "undefined", "unbekannt", "inconnu", "desconocido", "onbekend", "anonymous", "anon", "refused",
    "declined", "withheld", "fnu", "lnu", "nmn", "nfa", "fixed abode", "homeless", "address", "same",
    "redacted",
)  # fmt: skip


class Recogniser(NamedTuple):
    """A test that tells a type from values alone. Of those that pass, the one of the lowest rank wins."""

    rank: int
    test: Callable[[Sample], bool]


class DerivedField(NamedTuple):
    """A field that is taken out of another type's cells, as a surname is out of a full name."""

    label: str
    type: "ColumnType"
    extract: Callable[[pa.Array], pa.Array]


def half_length(values: Strings) -> int:
    return int(np.clip(np.median(values.lengths) // 2, 3, 8))


def halves(values: Strings, half: int = 0) -> list[np.ndarray]:
    """Return hashes of each value's first and last `half` bytes, one of which outlasts a slip."""
    half = half or half_length(values)
    return [values.hashes(0, half), values.hashes(-half)]


@cache
def _placeholders(own: tuple[str, ...]) -> frozenset[str]:
    return frozenset(each for word in (*PLACEHOLDER_WORDS, *own) for each in (word, word.replace(" ", "")))


def no_parts(values: Strings) -> list[np.ndarray]:
    return []


@dataclass(frozen=True, kw_only=True, eq=False)
class ColumnType(Declaration):
    help: str = ""
    role: Role
    role_among_people: Role | None = None  # Its role in a list of people, if that is another.
    role_if_shared: Role | None = None  # Its role where people at one address turn out to share it.
    names_person: bool = False  # A list with such a column is a list of people.

    # Recognising it.
    rank: int  # Where a header or two sources suggest several types, the one of the lowest rank wins.
    header: str = ""  # A regular expression over a header's folded words, in several languages.
    fits: Callable[[Sample], bool] = lambda sample: True  # Whether the values bear out such a header.
    recognisers: tuple[Recogniser, ...] = ()
    is_vague: bool = False  # Two columns of this type may well mean different things.
    is_derived: bool = False  # It exists only as a field that is derived from another.
    if_repeated: "ColumnType | None" = None  # What a second column of this type holds.

    # Standardising it. `parse` sees each source's cells with their order of parts, and `standardise` the
    # distinct results. A type with `parts` is compared by those in place of its whole.
    parse: Callable[[pa.Array, SourceColumn], pa.Array] | None = None
    standardise: Callable[[pa.Array], pa.Array]
    order: Literal["date_order", "name_order"] | None = None  # The setting that `parse` reads.
    parts: Callable[[pa.Array], list[tuple["ColumnType", pa.Array]]] | None = None
    derived: tuple[DerivedField, ...] = ()
    placeholder_words: tuple[str, ...] = ("na", "null", "nan", "nil")  # Besides `PLACEHOLDER_WORDS`.
    placeholder_pattern: str = ""  # A regular expression over standardised values.
    is_nearly_unique: bool = False  # A value that very many rows share is then a placeholder.
    identifying: int = 0  # A person's row is linked only with 2 in all, or with 1 and any other value.

    # Blocking and comparing it.
    blocking_parts: Callable[[Strings], list[np.ndarray]] = halves
    comparison: Comparison
    is_text: bool = True  # Its standard forms are words or codes, which count in comparing whole rows.
    swap_group: str = ""  # People enter a value under another column of the same group,
    swapped_level: int = SWAPPED  # which gives this level.
    m_constraints: tuple[Constraint, ...] = ()
    min_frequency: float = (
        0  # The least probability that two strangers share a value, however short the list.
    )
    extra_frequency: Callable[[pa.Array], np.ndarray] | None = None  # Is added to each value's frequency.
    depends_on: tuple[str, ...] = ()  # The names of types whose agreement makes this one's expected.
    dependence: float = 1  # How strongly it is expected to depend on other fields, from 0 to 1.

    # Merging and showing it.
    keeps_meaning: bool = False  # The standard form drops nothing that a reader would weigh,
    says_more: str = ""  # except in cells that this regular expression finds.
    is_code: bool = False  # Words such as "pending" are then placeholders.

    def matches_header(self, words: str) -> bool:
        return bool(self.header and re.search(self.header, words))

    def standard_forms(self, cells: pa.Array, column: SourceColumn | None = None) -> pa.Array:
        """Return the standard form of each of one source's cells."""
        return self.standardise(self.parse(cells, column or SourceColumn()) if self.parse else cells)

    def is_placeholder(self, values: pa.Array) -> np.ndarray:
        """Return which standardised values are what people type when they have none, such as "unknown"."""
        found = is_among(values, _placeholders(self.placeholder_words))
        if self.placeholder_pattern:
            found |= matching(values, self.placeholder_pattern)
        return found

    def is_overused(self, counts: np.ndarray) -> np.ndarray:
        """Return which values are far too common for this type, given how many rows hold each.

        A list's own placeholder, such as the day that a system went live, shows up only like this.
        """
        return counts > self.max_holders(counts)

    def max_holders(self, counts: np.ndarray) -> float:
        """Return the most rows that may share a real value, given how many hold each of a column's."""
        if not self.is_nearly_unique or np.count_nonzero(counts) < 20:
            return np.inf
        return float(max(8 * np.quantile(counts[counts > 0], 0.95), 0.005 * counts.sum()))
