"""A column that may be compared, with what is known about it while the schema is being chosen."""

from dataclasses import dataclass, replace

from linkwright.schema import type_meaning
from linkwright.schema.column_type import ColumnType
from linkwright.schema.evidence import Agreement, Aligned, Evidence
from linkwright.schema.infer import TypedTable, plain_text_type
from linkwright.schema.meanings import NAME_PARTS, Meaning
from linkwright.schema.sample import SOMEONE_ELSE, Sample
from linkwright.schema.wholes import type_of_aligned

HEADER_WEIGHT = 1.5  # How many times stronger a column must be to beat one that its header vouches for.
MIN_FILL = 0.5  # Of a rival's. A sparser column can't be what the list is about.
ALIAS = "It seems to hold another name of the same person or thing."
_USUAL_KAPPA = 0.7  # Is assumed of a column that the rows say nothing about.


@dataclass(frozen=True, eq=False)
class Proposal:
    names: Aligned
    kind: ColumnType
    samples: list[Sample]  # One for each source that has the column: that of its most varied part.
    agreement: Agreement  # In the rows that clearly match.
    is_whole: bool  # Whether some source holds it in several columns.
    note: str = ""  # Why it has another type than its header or its values suggest, in a user's words.

    @classmethod
    def of(cls, names: Aligned, sources: list[TypedTable], evidence: Evidence) -> "Proposal":
        samples = [
            max((source.samples[name] for name in own), key=lambda sample: sample.values)
            for source, own in zip(sources, names, strict=True)
            if own
        ]
        agreement = Agreement.of(*evidence.similarities(names))
        return cls(names, type_of_aligned(names, sources), samples, agreement, max(map(len, names)) > 1)

    @property
    def filled(self) -> float:
        """The mean share of a source's rows that hold a value."""
        return sum(sample.filled for sample in self.samples) / len(self.names)

    @property
    def values(self) -> float:
        """The mean number of distinct values in a source."""
        return sum(sample.values for sample in self.samples) / len(self.samples)

    @property
    def length(self) -> float:
        return sum(sample.length for sample in self.samples) / len(self.samples)

    @property
    def is_labelled(self) -> bool:
        """Whether a header names its type or, where a name is kept in parts, the type of a part."""
        kinds = [self.kind]
        if self.is_whole and self.kind.meaning is Meaning.FULL_NAME:
            kinds += map(type_meaning, NAME_PARTS)
        return any(sample.is_headed(kind.header) for sample in self.samples for kind in kinds)

    @property
    def is_someone_elses(self) -> bool:
        """Whether any source's header says that it is about a parent, a doctor or the like."""
        return any(sample.is_headed(SOMEONE_ELSE) for sample in self.samples)

    @property
    def is_plainly_labelled(self) -> bool:
        return any(sample.is_only_headed(self.kind.header) for sample in self.samples)

    @property
    def is_unheaded(self) -> bool:
        return all(sample.is_unheaded for sample in self.samples)

    @property
    def has_words(self) -> bool:
        return all(sample.has_words() for sample in self.samples)

    @property
    def is_untyped_words(self) -> bool:
        return self.kind.is_plain_text and self.has_words

    @property
    def is_years(self) -> bool:
        return self.matching(r"(18|19|20)\d\d") > 0.7

    def matching(self, pattern: str) -> float:
        """Return the share of cells that a regular expression matches in full."""
        return sum(sample.matching(pattern) for sample in self.samples) / len(self.samples)

    @property
    def reliability(self) -> float:
        """Its kappa in matching rows, shrunk towards a usual figure where those are few."""
        kappa, pairs, _ = self.agreement
        return (max(kappa, 0) * pairs + _USUAL_KAPPA * 20) / (pairs + 20)

    @property
    def variety(self) -> float:
        """How far it is filled and varies from row to row: filled × √values."""
        return float(self.filled * self.values**0.5)

    @property
    def strength(self) -> float:
        """How well it identifies a row: variety × reliability², as noise also inflates the variety."""
        return self.variety * self.reliability**2

    def name_strength(self, *, is_vouched_for: bool) -> float:
        """Return its strength as the row's own name, which low agreement lessens only so far.

        In a list with no duplicates, the clearest pairs agree on a parent or an owner and differ in the name.
        """
        return self.variety * max(self.reliability, 0.9 if is_vouched_for else 0.6) ** 2

    def is_sparse_among(self, columns: list["Proposal"]) -> bool:
        return self.filled < MIN_FILL / 2 * max(each.filled for each in columns)

    def typed(self, kind: ColumnType, note: str = "") -> "Proposal":
        return replace(self, kind=kind, note=note)

    def read_as(self, meaning: Meaning) -> "Proposal":
        """Return the column with a type that has this meaning, which is its own if that does."""
        return self.typed(self.kind if self.kind.meaning is meaning else type_meaning(meaning))

    def as_plain_text(self, note: str) -> "Proposal":
        return self.typed(plain_text_type(self.length), note)


def with_meaning(columns: list[Proposal], *meanings: Meaning) -> list[Proposal]:
    return [each for each in columns if each.kind.meaning in meanings]


def rearranged(columns: list[Proposal], ordered: list[Proposal]) -> list[Proposal]:
    """Return the columns with some of them rearranged among their own places."""
    waiting = iter(ordered)
    return [next(waiting) if each in ordered else each for each in columns]
