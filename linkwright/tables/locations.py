"""Where a table can come from: a file, standard input, or a database."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from linkwright.errors import InputError
from linkwright.tables.database_urls import DatabaseTable, is_url
from linkwright.tables.formats import open_file
from linkwright.tables.reader import Choices, OpenTable

Location: TypeAlias = str | os.PathLike[str] | DatabaseTable

STANDARD_STREAM = "-"


def file_of(location: object) -> Path | None:
    """Return the file that a location is, or None for standard input, a database and anything else."""
    if not isinstance(location, str | os.PathLike) or location == STANDARD_STREAM or is_url(location):
        return None
    return Path(location)


def name_of(location: Location) -> str:
    """Return what messages and summaries call a location."""
    if location == STANDARD_STREAM:
        return "standard input"
    place = DatabaseTable.parse(location) if is_url(location) else location
    return place.name if isinstance(place, DatabaseTable) else Path(place).name


@contextmanager
def open_location(
    location: Location, name: str, choices: Choices, scratch: Path | None = None
) -> Iterator[OpenTable]:
    """Open a location's table. What must be unpacked or copied goes under `scratch`, if that is given."""
    place = DatabaseTable.parse(location) if is_url(location) else location
    if isinstance(place, DatabaseTable):
        from linkwright.tables.databases import open_database  # SQLAlchemy is slow to import.

        with open_database(replace(place, selection=place.selection or choices.sheet or "")) as source:
            yield source
    elif place == STANDARD_STREAM:
        with _standard_input(scratch) as path, open_file(path, name, choices, scratch) as source:
            yield source
    else:
        with open_file(Path(place), name, choices, scratch) as source:
            yield source


@contextmanager
def _standard_input(scratch: Path | None) -> Iterator[Path]:
    """Copy standard input to a file, because some formats are read from their end."""
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input. Name a file in place of the -.")
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        path = Path(folder, "input")
        with path.open("wb") as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
        if not path.stat().st_size:
            raise InputError("Standard input is empty. It can stand for only one of the files.")
        yield path
