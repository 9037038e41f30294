"""The tables that the Python API is given, as paths, database URLs or data frames."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard

import pyarrow as pa

from linkwright.api.frames import library_of
from linkwright.errors import InputError
from linkwright.tables.locations import file_of
from linkwright.tables.read import from_arrow, from_frame, read_table
from linkwright.tables.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

FilePath: TypeAlias = str | os.PathLike[str]


class ArrowStream(Protocol):
    """A polars DataFrame, an Arrow table, a DuckDB relation and the like."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source: TypeAlias = "FilePath | DataFrame | ArrowStream"


def is_path(source: object) -> TypeGuard[FilePath]:
    return file_of(source) is not None


def paths_among(*sources: object) -> tuple[Path, ...]:
    return tuple(Path(source).resolve() for source in sources if is_path(source))


def in_memory(source: Any) -> pa.Table:
    try:
        return pa.table(source)
    except (pa.ArrowException, ValueError) as error:  # A single column is a stream too.
        raise InputError(f"This {type(source).__name__} can't be read as a table: {error}") from None


def rereadable(source: Source) -> Source:
    """Return a source that can be read twice, which an Arrow stream can't."""
    return in_memory(source) if library_of(source) == "arrow" else source


def table_from(source: Any, name: str, id_column: object = None, **reading: Any) -> Table:
    if isinstance(source, str | os.PathLike):
        return read_table(source, **reading)
    if (library := library_of(source)) is None:
        raise InputError(
            f"{name} must be a path, a DataFrame or an Arrow table, not a {type(source).__name__}."
        )
    if library != "pandas":
        return from_arrow(in_memory(source), name)
    if id_column is not None and id_column in source.index.names and id_column not in source.columns:
        source = source.reset_index(id_column)
    return from_frame(source, name)


def several(sources: "Source | Sequence[Source] | None") -> list[Any]:
    """Return an argument that takes one table, several or none as a list."""
    if sources is None:
        return []
    return list(sources) if isinstance(sources, list | tuple) else [sources]
