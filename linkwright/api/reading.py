"""The tables that the Python API is given, as paths, database URLs or data frames."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from linkwright.errors import InputError
from linkwright.tables.locations import file_of
from linkwright.tables.read import from_frame, read_table
from linkwright.tables.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

FilePath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "FilePath | DataFrame"


def is_path(source: object) -> TypeGuard[FilePath]:
    return file_of(source) is not None


def paths_among(*sources: object) -> tuple[Path, ...]:
    return tuple(Path(source).resolve() for source in sources if is_path(source))


def table_from(source: Source, name: str, id_column: object = None, **reading: Any) -> Table:
    if isinstance(source, str | os.PathLike):
        return read_table(source, **reading)
    import pandas

    if not isinstance(source, pandas.DataFrame):
        raise InputError(f"{name} must be a path or a pandas DataFrame, not a {type(source).__name__}.")
    if id_column is not None and id_column in source.index.names and id_column not in source.columns:
        source = source.reset_index(id_column)
    return from_frame(source, name)


def several(sources: "Source | Sequence[Source] | None") -> list[Any]:
    """Return an argument that takes one table, several or none as a list."""
    if sources is None:
        return []
    return list(sources) if isinstance(sources, list | tuple) else [sources]
