"""A vocabulary as a table of kind, text, means and column, which people keep in a spreadsheet."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

import pyarrow as pa

from linkwright.errors import InputError
from linkwright.spec import MAX_VOCABULARY, VocabularyEntry
from linkwright.tables.cells import TEXT
from linkwright.tables.read import from_frame, read_table
from linkwright.tables.table import Table, name_key
from linkwright.text.vocabulary import words_of

Vocabulary = tuple[VocabularyEntry, ...]

# The headers that each of an entry's fields may have.
_HEADERS = {
    "kind": ("kind", "type"),
    "text": ("text", "word", "term", "phrase", "from", "variant", "value"),
    "means": ("means", "meaning", "to", "replacement", "standard", "same as", "synonym"),
    "column": ("column",),
}
_KINDS = {"noiseword": "noise", "standin": "stand-in", "placeholder": "stand-in", "abbreviation": "synonym"}


def read_vocabulary(source: Any) -> Vocabulary:
    """Read a vocabulary from a path, a table, a DataFrame, a list of entries, or a dict of synonyms."""
    if isinstance(source, str | PathLike):
        source = read_table(source)
    elif hasattr(source, "iloc"):
        source = from_frame(source, "The vocabulary")
    if isinstance(source, Table):
        return _from_table(source)
    if isinstance(source, Mapping):
        source = [{"text": written, "means": means} for written, means in source.items()]
    if not isinstance(source, Iterable):
        raise InputError("vocabulary: give a file, a list of entries, or each word with what it means.")
    return _checked([VocabularyEntry.parse(each) for each in source], "The vocabulary")


def vocabulary_table(entries: Sequence[VocabularyEntry]) -> pa.Table:
    return pa.table({name: pa.array([getattr(each, name) for each in entries], TEXT) for name in _HEADERS})


def extended(entries: Sequence[VocabularyEntry], more: Sequence[VocabularyEntry]) -> Vocabulary:
    """Return the entries with `more` added. A new entry replaces an old one for the same words and column."""
    both = [*entries, *more]
    return _checked(list(dict(zip(entry_keys(both), both, strict=True)).values()), "The vocabulary")


def entry_keys(entries: Sequence[VocabularyEntry]) -> list[tuple[Any, ...]]:
    """Return what each entry is about. Two entries with one key say the same, or contradict each other."""
    return [
        (words or entry.text, name_key(entry.column), entry.kind == "stand-in")
        for entry, words in zip(entries, words_of([entry.text for entry in entries]), strict=True)
    ]


def _kind(written: str) -> str:
    kind = name_key(written).removesuffix("s")
    return _KINDS.get(kind, kind)


def _with_header(table: Table) -> Table:
    """Name the columns of a file that has no header, if each of its lines starts with a kind."""
    kinds = {"synonym", *_KINDS.values()}
    starts = {_kind(cell) for cell in table.cells.column(0).unique().to_pylist()[: 10 * len(kinds)]}
    if not (2 <= len(table.columns) <= len(_HEADERS) and starts <= kinds):
        return table
    names = list(_HEADERS)[: len(table.columns)]
    cells = table.cells.rename_columns(names)
    if _kind(table.columns[0]) in kinds:  # The reader took the first entry for a header.
        first = ["" if name == f"column_{at}" else name for at, name in enumerate(table.columns, 1)]
        cells = pa.concat_tables([pa.table([pa.array([cell], TEXT) for cell in first], names), cells])
    elif table.columns[0] != "column_1":
        return table
    return Table(table.name, cells)


def _from_table(table: Table) -> Vocabulary:
    if not any(map(table.find, _HEADERS["text"])):
        table = _with_header(table)
    found = {field: next(filter(None, map(table.find, names)), None) for field, names in _HEADERS.items()}
    if not found["text"] or not (found["kind"] or found["means"]):
        raise InputError(
            f"{table.name} is not a vocabulary. Its first row must name the columns kind, text and means. "
            "A kind is synonym, noise or stand-in."
        )
    _check_size(len(table), table.name)
    entries = []
    lines = pa.table({field: table.column(name) for field, name in found.items() if name}).to_pylist()
    for number, line in enumerate(lines, 1):
        fields = {field: cell.strip() for field, cell in line.items() if cell.strip()}
        if "kind" in fields:
            fields["kind"] = _kind(fields["kind"])
        try:
            entries += [VocabularyEntry.parse(fields)] if fields else []
        except InputError as error:
            raise InputError(f"{table.name}, row {number}: {error}") from None
    return _checked(entries, table.name)


def _checked(entries: list[VocabularyEntry], name: str) -> Vocabulary:
    """Return the entries without repeats, or refuse two that contradict each other."""
    _check_size(len(entries), name)
    first: dict[tuple[Any, ...], VocabularyEntry] = {}
    for key, entry in zip(entry_keys(entries), entries, strict=True):
        earlier = first.setdefault(key, entry)
        if earlier.means.casefold() != entry.means.casefold():
            said = " and ".join(repr(each.means) if each.means else "nothing" for each in (earlier, entry))
            raise InputError(f"{name} says that {entry.text!r} means both {said}. Keep one of them.")
    return tuple(first.values())


def _check_size(count: int, name: str) -> None:
    if count > MAX_VOCABULARY:
        raise InputError(f"{name} has {count:,} entries, and the limit is {MAX_VOCABULARY:,}.")
