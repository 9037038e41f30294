"""What `profile`, `geocode` and `encode` share: reading their file, and writing CSV files."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click
import pyarrow as pa

from linkwright.errors import InputError
from linkwright.tables.read import SheetChoiceNeeded, read_table
from linkwright.tables.table import Table
from linkwright.tables.write import write_csv


def read_file(file: Path | str, flag: str = "--sheet", **reading: Any) -> Table:
    """Read a table, and tell of anything that was skipped or assumed. `flag` is what chooses its sheet."""
    try:
        table = read_table(file, **reading)
    except SheetChoiceNeeded as error:
        raise InputError(f"{error} Name it with {flag}.") from None
    for note in table.notes:
        click.echo(f"Warning: {table.name}: {note}", err=True)
    return table


def write_files(tables: Mapping[Path, pa.Table], inputs: Iterable[Path | str]) -> None:
    """Write each table as CSV, unless that would replace one of the command's own inputs."""
    given = {Path(path).resolve() for path in inputs}
    for path in tables:
        if path.resolve() in given:
            raise InputError(f"That would overwrite {path}, which is an input. Choose another --out.")
    for path, table in tables.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_csv(table, path)
