"""A column type: how it is recognised, standardised, blocked, compared and merged."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from linkwright.core.strings import Strings
from linkwright.declarations import Declaration
from linkwright.levels.comparison import SWAPPED, Comparison
from linkwright.levels.constraints import Constraint
from linkwright.schema.meanings import Meaning
from linkwright.schema.sample import Sample
from linkwright.spec import SourceColumn
from linkwright.text.patterns import is_among, matching

# What a column says about its row. The model's latent classes are declared in these terms: a household
# shares the fields of the role "place", and twins also those of "surname" and "birth".
Role = Literal["given", "surname", "birth", "sex", "personal", "contact", "place", "name", "other"]
# What its standard forms are. A date is eight digits, with zeros for what is unknown, and a point is a
# latitude and a longitude with a space between them.
Form = Literal["words", "prose", "code", "date", "number", "point"]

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
    meaning: Meaning
    extract: Callable[[pa.Array], pa.Array]


class NameAspect(NamedTuple):
    """Something in a thing's name that is compared as a further field, such as its numbers."""

    label: str
    # Takes the distinct names, and a source of each. It returns None if they lack the aspect, or else any
    # arrays that the comparison needs, by their names in `ComparedValues`.
    find: Callable[[Strings, np.ndarray], dict[str, np.ndarray] | None]


class DefaultValue(NamedTuple):
    """A real value that people also write when they don't know better, such as 1 January."""

    pattern: str  # A regular expression over standard forms.
    max_share: float  # Of a column's rows. More than that earns the `warning`, which has a place for {rows}.
    warning: str


class Splitter(NamedTuple):
    """How a whole, as it is written, is cut up to fill another source's columns for its parts."""

    parts: tuple[Meaning, ...]  # In the order in which they are joined.
    required: frozenset[Meaning]  # These parts take whatever has no column of its own.
    # Takes the distinct wholes, and for each wanted part the cells of a source that keeps it apart.
    # It returns the parts of each whole.
    split: Callable[[pa.Array, Mapping[Meaning, pa.ChunkedArray]], list[dict[Meaning, str]]]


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
    """Only `name`, `title`, `role`, `rank`, `standardise` and `comparison` must be given."""

    help: str = ""

    # What it is.
    role: Role
    role_among_people: Role | None = None  # Its role in a list of people, if that is another.
    role_if_shared: Role | None = None  # Its role where people at one address turn out to share it.
    form: Form = "words"
    meaning: Meaning | None = None
    identifying: int = 0  # A person's row is linked only with 2 in all, or with 1 and any other value.

    # Recognising it in one column.
    rank: int  # Where a header or two sources suggest several types, the one of the lowest rank wins.
    header: str = ""  # A regular expression over a header's folded words, in several languages.
    fits: Callable[[Sample], bool] = lambda sample: True  # Whether the values bear out such a header.
    recognisers: tuple[Recogniser, ...] = ()
    hallmark: str = ""  # A regular expression that every real cell holds, as an e-mail address has an @.
    is_vague: bool = False  # Two columns of this type may well mean different things.
    is_plain: bool = False  # It is the type for values of its form, of which nothing more is known.
    if_repeated: Meaning | None = None  # What a second column of this type holds.

    # Recognising it in several. `find_columns` takes the samples of a source's columns, and returns the
    # headers of those that hold one value together. `relates` is for a type that compares two different
    # facts about a person. It takes paired columns' type and samples, and says whether they hold those.
    find_columns: Callable[[list[Sample]], tuple[str, ...]] | None = None
    relates: Callable[["ColumnType", list[Sample]], bool] | None = None
    aspect: NameAspect | None = None  # No column has such a type. Its field is derived from a thing's name.

    # Standardising it. `parse` sees each source's cells with their order of parts, and `standardise` the
    # distinct results. A type with `parts` is compared by those in place of its whole.
    parse: Callable[[pa.Array, SourceColumn], pa.Array] | None = None
    standardise: Callable[[pa.Array], pa.Array]
    parts: Callable[[pa.Array], dict[Meaning, pa.Array]] | None = None
    derived: tuple[DerivedField, ...] = ()

    # Values that can't be trusted.
    placeholder_words: tuple[str, ...] = ("na", "null", "nan", "nil")  # Besides `PLACEHOLDER_WORDS`.
    placeholder_pattern: str = ""  # A regular expression over standard forms.
    is_nearly_unique: bool = False  # A value that very many rows share is then a placeholder.
    default_value: DefaultValue | None = None
    # Which values can't be right. It takes standard forms if the type `is_lossless`, else the cells.
    is_invalid: Callable[[pa.Array], np.ndarray] | None = None

    # Blocking it. Each function returns arrays with a hash for each value. Learned keys combine the
    # `blocking_parts`, and a list finds a record by each of the `lookup_parts` in place of the whole value.
    blocking_parts: Callable[[Strings], list[np.ndarray]] = halves
    lookup_parts: Callable[[Strings], list[np.ndarray]] | None = None

    # Comparing it.
    comparison: Comparison
    swap_group: str = ""  # People enter a value under another column of the same group.
    swapped_level: int = SWAPPED  # The level of a value that is found there.
    m_constraints: tuple[Constraint, ...] = ()
    min_frequency: float = 0  # The least probability that two strangers share a value, in any list.
    extra_frequency: Callable[[pa.Array], np.ndarray] | None = None  # Is added to each value's frequency.
    depends_on: tuple[Meaning, ...] = ()  # Agreement in these makes this type's agreement expected.
    dependence: float = 1  # How strongly it is expected to depend on other fields, from 0 to 1.

    # Merging and showing it.
    is_lossless: bool = False  # The standard form drops nothing that a reader would weigh,
    lossy_pattern: str = ""  # except in cells that this regular expression finds.
    splitter: Splitter | None = None

    @property
    def names_person(self) -> bool:
        """Whether a list with such a column is a list of people."""
        return self.meaning in (Meaning.FULL_NAME, Meaning.GIVEN_NAME, Meaning.SURNAME)

    @property
    def is_name(self) -> bool:
        """Whether it names a person or a thing."""
        return self.names_person or self.role == "name"

    @property
    def is_plain_text(self) -> bool:
        return self.is_plain and self.form in ("words", "prose")

    @property
    def is_derived(self) -> bool:
        return self.aspect is not None

    @property
    def is_code(self) -> bool:
        return self.form == "code"

    @property
    def is_date(self) -> bool:
        return self.form == "date"

    @property
    def is_number(self) -> bool:
        return self.form == "number"

    @property
    def is_point(self) -> bool:
        return self.form == "point"

    @property
    def is_text(self) -> bool:
        """Whether matching rows share its words. Numbers, points and related facts are only near."""
        return not (self.is_number or self.is_point or self.relates)

    def is_like(self, other: "ColumnType") -> bool:
        """Return whether the two are one type, or have one meaning."""
        return self is other or (self.meaning is not None and self.meaning is other.meaning)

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
