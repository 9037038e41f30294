"""A look at a dataset's rows, without loading them all."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from core import storage
from datasets.models import Dataset
from datasets.services import store
from linkwright.tables import slices, word_index
from linkwright.tables.table import Table
from linkwright.text import search

INDEX_FILE = "words.parquet"  # Beside the rows, and removed with them.
# A search stops here, so that a common word in a large file is answered at once.
MAX_FOUND = 1000
# Enough rows to tell what each column holds. They come from several places, as a file may be sorted.
SAMPLE_ROWS, SAMPLE_PLACES = 4000, 4


def take(dataset: Dataset, rows: Sequence[int] | np.ndarray) -> list[dict[str, str]]:
    """These rows, numbered from 0, each as its cells by column."""
    with store.open_rows(dataset) as file:
        return slices.take_rows(file, rows).to_pylist()


def find(dataset: Dataset, text: str, limit: int | None = None) -> list[int]:
    """The first rows that hold every word of `text`, anywhere in their cells. It misses none."""
    with store.open_rows(dataset) as file:
        return search.search_file(file, text, limit=limit).tolist()


def find_quickly(dataset: Dataset, text: str, limit: int | None = None) -> list[int]:
    """For a search box. A large dataset's index finds the words where they start a word.

    It does `find` if that gives no row, or if the dataset has no index. An index holds words as they are
    written, so it is not asked about a date or a phone number either.
    """
    if dataset.rows >= word_index.MIN_ROWS and not search.has_date_or_phone(text):
        folder = dataset.parquet.rpartition("/")[0]
        with suppress(FileNotFoundError), storage.open_file(f"{folder}/{INDEX_FILE}") as file:
            if len(found := word_index.look_up(file, text)):
                return found[:limit].tolist()
    return find(dataset, text, limit)


def sample(dataset: Dataset) -> Table:
    """The same few thousand rows every time, or all of a small dataset."""
    run = SAMPLE_ROWS // SAMPLE_PLACES
    starts = np.linspace(0, max(dataset.rows - run, 0), SAMPLE_PLACES).astype(int)
    rows = np.unique(starts[:, None] + np.arange(min(run, dataset.rows)))
    with store.open_rows(dataset) as file:
        return Table(dataset.name, slices.take_rows(file, rows))
