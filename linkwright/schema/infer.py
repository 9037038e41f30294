"""Type inference: telling what each column of a table holds from its header and its values."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.partitions import partitioned
from linkwright.core.strings import Strings
from linkwright.schema import choosable_types, plain_type, type_meaning
from linkwright.schema.column_type import ColumnType
from linkwright.schema.meanings import Meaning
from linkwright.schema.sample import MAX_NAME_WORDS, MIN_PHRASE_WORDS, SOME_NAME, SOMEONE_ELSE, Sample
from linkwright.tables.cells import whole
from linkwright.tables.table import Table
from linkwright.text.folding import fold, map_words
from linkwright.text.names import full_forms

SAMPLE_CELLS = 400  # So many tell a share to within a few percent.
_MAX_COLUMNS = 100  # Of each of up to four sources. Weighing them takes time and memory by the square.
_MIN_VALUES = 8  # A long column with fewer is a flag or a category, whatever its header says.


@dataclass(frozen=True)
class TypedTable:
    """One source's usable columns, with a sample and a type for each."""

    table: Table
    samples: dict[str, Sample]
    types: dict[str, ColumnType]

    @classmethod
    def of(cls, table: Table, names: list[str]) -> "TypedTable":
        """Infer the types of the named columns. Those that hold nothing are left out."""
        sampled = partitioned("columns", lambda name: (each := sample(table, name)) and vars(each), names)
        samples = {each["header"]: Sample(**each) for each in sampled if each}
        return cls(table, samples, infer_types(list(samples.values())))

    def narrowed(self, sources: int) -> "TypedTable":
        """Return the table with only so many columns as can be weighed against each other.

        Those of a definite type go first, and then the most varied.
        """
        ranked = sorted(self.types, key=lambda name: (self.types[name].is_vague, -self.samples[name].values))
        kept = set(ranked[: min(_MAX_COLUMNS, max(4 * _MAX_COLUMNS // sources, 30))])
        return replace(self, types={name: kind for name, kind in self.types.items() if name in kept})

    def with_meaning(self, names: list[str], *meanings: Meaning) -> list[str]:
        """Return those of the named columns that have one of the meanings, in the order of the meanings."""
        return [name for each in meanings for name in names if self.types[name].meaning is each]


def sample(table: Table, name: str) -> Sample | None:
    """Return cells that are chosen by their hash, so that row order has no say. An empty column has none."""
    cells = whole(table.column(name))
    strings = Strings.of(cells)
    filled = np.flatnonzero(strings.lengths)
    if not len(filled):
        return None
    hashes = strings.hashes()[filled]
    ordered = np.sort(hashes)
    distinct = 1 + np.count_nonzero(ordered[1:] != ordered[:-1])
    drawn = ordered[np.linspace(0, len(ordered) - 1, min(SAMPLE_CELLS, len(ordered))).astype(int)]
    wanted, times = np.unique(drawn, return_counts=True)
    found = np.flatnonzero(pc.is_in(pa.array(hashes), pa.array(wanted)))
    rows = np.empty(len(wanted), int)
    rows[np.searchsorted(wanted, hashes[found])] = filled[found]
    chosen = cells.take(np.repeat(rows, times))
    folded = map_words(chosen, fold)
    real = chosen.filter(~plain_type().is_placeholder(folded) & (Strings.of(folded).lengths > 0)).to_pylist()
    if not real:
        return None
    return Sample(name, real, distinct / len(filled), len(filled) / len(cells), int(distinct))


def infer_types(samples: list[Sample]) -> dict[str, ColumnType]:
    """Return the type that each column's header and values suggest, by its header."""
    types = {sample.header: _type_of(sample) for sample in samples}
    for sample in sorted(samples, key=lambda sample: -sample.values):
        is_own_name = sample.is_headed(SOME_NAME) and not sample.is_headed(SOMEONE_ELSE)
        if is_own_name and types[sample.header].is_plain_text and not _has_few_values(sample):
            # A column that is far sparser or less varied says nothing about this one.
            others = {
                types[each.header]
                for each in samples
                if each.filled >= sample.filled / 2
                and (types[each.header].role == "sex" or each.values**2 >= sample.values)
            }
            if meaning := _meaning_of_name(sample, others):
                types[sample.header] = type_meaning(meaning)
    return types


def plain_text_type(length: float) -> ColumnType:
    """Return the type for text of no known meaning, whose cells have so many words on average."""
    return plain_type("prose" if length >= MIN_PHRASE_WORDS else "words")


def _type_of(sample: Sample) -> ColumnType:
    """Return a column's type. A header that the values bear out beats recognisers above rank 0."""
    recognisers = [(each, kind) for kind in choosable_types() for each in kind.recognisers]
    recognisers.sort(key=lambda pair: pair[0].rank)
    for recogniser, kind in recognisers:
        if recogniser.rank == 0 and recogniser.test(sample):
            return kind
    if sample.is_headed(SOMEONE_ELSE):
        return plain_text_type(sample.length)
    headed = [kind for kind in choosable_types() if kind.matches_header(sample.label)]
    for kind in headed or [kind for kind in choosable_types() if sample.is_only_headed(kind.header)]:
        if kind.fits(sample) and not _contradicts_header(sample, kind):
            return kind
    return next(kind for recogniser, kind in recognisers if recogniser.test(sample))


def _contradicts_header(sample: Sample, kind: ColumnType) -> bool:
    """Return whether the values are plainly not what a word in their header suggests.

    "Address verified" holds a flag, and "Addressee" holds people.
    """
    identifies = kind.identifying or kind.is_name
    if identifies and _has_few_values(sample) and not sample.is_only_headed(kind.header):
        return True
    may_hold_names = kind.role in ("given", "surname", "name", "other")
    if may_hold_names or any(each.test(sample) for each in kind.recognisers):
        return False
    is_person = sample.share(lambda words: 1 < len(words) < 5 and words[0] in full_forms()) > 0.4
    return is_person and sample.names_people and not sample.has_digits()


def _has_few_values(sample: Sample) -> bool:
    return sample.values < _MIN_VALUES and sample.distinct < 0.25


def _meaning_of_name(sample: Sample, others: set[ColumnType]) -> Meaning | None:
    """Return what a column that is called just "name" holds, given the types of the `others`."""
    meanings = {each.meaning for each in others}
    if (Meaning.GIVEN_NAME in meanings) != (Meaning.SURNAME in meanings):
        return Meaning.SURNAME if Meaning.GIVEN_NAME in meanings else Meaning.GIVEN_NAME
    if any(each.is_name for each in others) and sample.given_names < 0.25:
        return None
    if sample.length >= MAX_NAME_WORDS:
        return Meaning.TITLE
    is_personal = meanings & {Meaning.BIRTH_DATE, Meaning.BIRTH_PART, Meaning.SEX} or sample.names_people
    return Meaning.FULL_NAME if is_personal else Meaning.ORGANISATION
