"""An inverted index of a large table's words, with which a search reads a few kilobytes and not every cell.

The index is a Parquet file of `word` and `rows`. The table is indexed a part at a time, to bound the memory,
and each part's words are sorted. So the statistics of a row group say whether it can hold a word.
"""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from linkwright.core.threads import in_turn
from linkwright.progress import SILENT, Progress
from linkwright.tables.accents import cells_without_accents
from linkwright.tables.cells import TEXT, as_text, whole
from linkwright.tables.write import File

MIN_ROWS = 200_000  # A smaller table is searched from end to end in under a tenth of a second.
MAX_WORD_CHARACTERS = 64  # The rest of a longer word is left out, in the index and in a search alike.
_FORMAT = {b"linkwright word index": b"1"}
_SCHEMA = pa.schema([("word", TEXT), ("rows", pa.list_(pa.int32()))], _FORMAT)
_WRITING = {
    "compression": "lz4",
    "use_dictionary": False,
    "column_encoding": {"word": "DELTA_BYTE_ARRAY", "rows.list.element": "DELTA_BINARY_PACKED"},
    "write_statistics": ["word"],
}
_PART_BYTES = 2**25  # Of text.
_WORDS_PER_GROUP = 16_384
# A letter after one of these starts a word, as in Jones-Smith, O'Brien and smith@example.org.
_JOINERS = "-'’/(,;\"@"
_INNER_START = rf"([{_JOINERS}])([^\s\d{_JOINERS}])"


def write_index(table: File, index: File, progress: Progress = SILENT) -> None:
    parquet, start = pq.ParquetFile(table), 0
    with pq.ParquetWriter(index, _SCHEMA, **_WRITING) as writer:
        for groups in _parts(parquet.metadata):
            progress.advance(start / max(parquet.metadata.num_rows, 1), "Indexing the words")
            part = parquet.read_row_groups(groups)
            for postings in in_turn(partial(_postings, start=start), part.columns, lambda done: None):
                writer.write(postings, row_group_size=_WORDS_PER_GROUP)
            start += len(part)


def _parts(metadata: pq.FileMetaData) -> list[list[int]]:
    """Return the table's row groups in runs of about `_PART_BYTES`."""
    parts: list[list[int]] = []
    size = _PART_BYTES
    for group in range(metadata.num_row_groups):
        if size >= _PART_BYTES:
            parts.append([])
            size = 0
        parts[-1].append(group)
        size += metadata.row_group(group).total_byte_size
    return parts


def _postings(cells: pa.ChunkedArray, start: int) -> pa.Table:
    """Return one column's words in order, each with the rows that hold it."""
    encoded = as_text(cells).dictionary_encode()
    split = pc.utf8_split_whitespace(_plain(encoded.dictionary))
    words = pc.utf8_slice_codeunits(split.flatten(), 0, MAX_WORD_CHARACTERS).dictionary_encode()
    order = pc.sort_indices(words.dictionary).to_numpy()
    rank = np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order))
    of_cells = pa.LargeListArray.from_arrays(split.offsets.cast(pa.int64()), rank[words.indices.to_numpy()])
    of_rows = of_cells.take(encoded.indices)
    # Sorting one key that packs word and row is several times as quick as sorting by both.
    keys = np.sort(of_rows.flatten().to_numpy() << 32 | pc.list_parent_indices(of_rows).to_numpy() + start)
    offsets = np.r_[0, np.cumsum(np.bincount(keys >> 32, minlength=len(order)))].astype(np.int32)
    rows = pa.ListArray.from_arrays(offsets, keys.astype(np.int32))
    postings = pa.table([words.dictionary.take(order), rows], _SCHEMA)
    return postings[1:] if len(postings) and not postings["word"][0].as_py() else postings


def _plain(cells: pa.Array) -> pa.Array:
    """Return the cells without case and accents, and with a space before each word that lacks one."""
    return pc.replace_substring_regex(cells_without_accents(cells), _INNER_START, r"\1 \2")


def look_up(index: File, text: str) -> np.ndarray:
    """Return the rows in which each word of `text` starts a word. An index of another format finds none."""
    parquet, nothing = pq.ParquetFile(index), np.empty(0, np.int32)
    words = {word[:MAX_WORD_CHARACTERS] for word in _plain(pa.array([text], TEXT))[0].as_py().split()}
    if not words or not _FORMAT.items() <= (parquet.schema_arrow.metadata or {}).items():
        return nothing
    about = [parquet.metadata.row_group(n).column(0).statistics for n in range(parquet.num_row_groups)]
    ranges = [(each.min, each.max) if each and each.has_min_max else None for each in about]

    def rows_with(word: str) -> np.ndarray:
        found = [nothing]
        for group, known in enumerate(ranges):
            if known is None or known[0][: len(word)] <= word <= known[1]:
                starts = pc.starts_with(parquet.read_row_group(group, ["word"]).column(0), word)
                if pc.any(starts).as_py():
                    rows = parquet.read_row_group(group, ["rows"]).column(0).filter(starts)
                    found.append(whole(rows).flatten().to_numpy())
        return np.concatenate(found)

    postings = [rows_with(word) for word in words]
    # Flags are several times as quick as sorting the rows of a common word.
    holds = np.zeros((len(words), max(rows.max(initial=0) for rows in postings) + 1), bool)
    for flags, rows in zip(holds, postings, strict=True):
        flags[rows] = True
    return np.flatnonzero(holds.all(axis=0))
