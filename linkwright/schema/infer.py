"""Type inference: telling what each column of a table holds from its header and its values."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.strings import Strings
from linkwright.core.threads import in_parallel
from linkwright.schema import choosable_types
from linkwright.schema.column_type import ColumnType
from linkwright.schema.sample import Sample
from linkwright.schema.types.date import BIRTH_DATE, BIRTH_PART
from linkwright.schema.types.person import FULL_NAME, GIVEN_NAME, SEX, SURNAME
from linkwright.schema.types.text import CATEGORY, TEXT
from linkwright.schema.types.thing import ORGANISATION, TITLE
from linkwright.sources.sources import joined
from linkwright.tables.table import Table
from linkwright.text.folding import fold, map_words

SAMPLE_CELLS = 400  # So many tell a share to within a few percent.
_SOME_NAME = r"\b(name|nom|nombre|nome|naam|navn|namn)s?\b"
_SOMEONE_ELSE = r"\b(mother|father|parent|spouse|partner|guardian|kin|doctor|gp|emergency)s?\b"
_MAX_NAME_WORDS = 4.5  # On average, in a column of names of people or organisations.


@dataclass(frozen=True)
class TypedTable:
    """One source's usable columns, with a sample and a type for each."""

    table: Table
    samples: dict[str, Sample]
    types: dict[str, ColumnType]

    @classmethod
    def of(cls, table: Table, names: list[str]) -> "TypedTable":
        """Infer the types of the named columns. Those that hold nothing are left out."""
        samples = {each.header: each for each in in_parallel(lambda name: sample(table, name), names) if each}
        return cls(table, samples, infer_types(list(samples.values())))

    def of_type(self, names: list[str], *types: ColumnType) -> list[str]:
        return [name for each in types for name in names if self.types[name] == each]


def sample(table: Table, name: str) -> Sample | None:
    """Return cells that are chosen by their hash, so that row order has no say. An empty column has none."""
    cells = joined(table, (name,)).combine_chunks()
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
    real = chosen.filter(~CATEGORY.is_placeholder(folded) & (Strings.of(folded).lengths > 0)).to_pylist()
    return Sample(name, real, distinct / len(filled), len(filled) / len(cells)) if real else None


def infer_types(samples: list[Sample]) -> dict[str, ColumnType]:
    """Return the type of each column, by its header."""
    types = {sample.header: _type_of(sample) for sample in samples}
    for sample in samples:
        is_own_name = re.search(_SOME_NAME, sample.label) and not re.search(_SOMEONE_ELSE, sample.label)
        if is_own_name and types[sample.header] in (CATEGORY, TEXT):
            types[sample.header] = _type_of_name(sample, set(types.values())) or types[sample.header]
    return types | _unlabelled_names(samples, types)


def _type_of(sample: Sample) -> ColumnType:
    """A header that the values bear out beats every recogniser but those of rank 0."""
    recognisers = [(each, kind) for kind in choosable_types() for each in kind.recognisers]
    recognisers.sort(key=lambda pair: pair[0].rank)
    for recogniser, kind in recognisers:
        if recogniser.rank == 0 and recogniser.test(sample):
            return kind
    if re.search(_SOMEONE_ELSE, sample.label):
        return TEXT if sample.length >= 1.8 else CATEGORY
    for kind in choosable_types():
        if kind.matches_header(sample.label) and kind.fits(sample):
            return kind
    return next(kind for recogniser, kind in recognisers if recogniser.test(sample))


def _type_of_name(sample: Sample, others: set[ColumnType]) -> ColumnType | None:
    """A column that is called just "name" may hold a part of a person's name, all of it, or a thing's."""
    if (GIVEN_NAME in others) != (SURNAME in others):
        return SURNAME if GIVEN_NAME in others else GIVEN_NAME
    if any(each.names_person or each.role == "name" for each in others) and sample.given_names < 0.25:
        return None
    if sample.length >= _MAX_NAME_WORDS:
        return TITLE
    return FULL_NAME if others & {BIRTH_DATE, BIRTH_PART, SEX} or sample.names_people else ORGANISATION


def _unlabelled_names(samples: list[Sample], types: dict[str, ColumnType]) -> dict[str, ColumnType]:
    """Where no header says so, the most varied columns of words are the names."""
    found = set(types.values())
    varied = [
        sample
        for sample in sorted(samples, key=lambda sample: -sample.distinct * sample.filled)
        if types[sample.header] in (CATEGORY, TEXT)
        and sample.distinct > 0.02
        and sample.matching(r".*[^\W\d_]{2}.*") > 0.7
    ]
    if FULL_NAME in found:
        return {}
    if found & {GIVEN_NAME, SURNAME, BIRTH_DATE, SEX}:
        wanted = [each for each in (SURNAME, GIVEN_NAME) if each not in found]
        if len(wanted) == 2 and varied and 1.8 <= varied[0].length < _MAX_NAME_WORDS:
            return {varied[0].header: FULL_NAME}
        return dict(zip((sample.header for sample in varied if sample.length < 1.8), wanted, strict=False))
    named = [s for s in varied if s.distinct > 0.2 and s.length >= 1.3 and len(set(s.cells)) > 3]
    if not named or found & {TITLE, ORGANISATION}:
        return {}
    best = next((sample for sample in named if sample.length < 20), named[0])
    return {best.header: _type_of_name(best, set()) or TITLE}
