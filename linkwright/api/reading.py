"""The tables that the Python API is given, as paths or as data frames."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from linkwright.errors import InputError
from linkwright.tables.read import from_frame, read_table
from linkwright.tables.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

FilePath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "FilePath | DataFrame"


def is_path(source: object) -> TypeGuard[FilePath]:
    return isinstance(source, str | os.PathLike)


def paths_among(*sources: object) -> tuple[Path, ...]:
    return tuple(Path(source).resolve() for source in sources if is_path(source))


def table_from(source: Source, name: str, id_column: object = None, **reading: Any) -> Table:
    if is_path(source):
        return read_table(source, **reading)
    import pandas

    if not isinstance(source, pandas.DataFrame):
        raise InputError(f"{name} must be a path or a pandas DataFrame, not a {type(source).__name__}.")
    if id_column is not None and id_column in source.index.names and id_column not in source.columns:
        source = source.reset_index(id_column)
    return from_frame(source, name)
