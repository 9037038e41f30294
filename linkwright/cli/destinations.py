"""Where a command's result can go besides a folder: standard output, and a table in a database."""

import sys
from pathlib import Path
from typing import Any

import click
import pyarrow as pa

from linkwright.errors import InputError
from linkwright.tables.database_urls import DatabaseTable
from linkwright.tables.write import write_table


def _database_table(ctx: click.Context, option: click.Parameter, url: str | None) -> DatabaseTable | None:
    if url is None:
        return None
    from linkwright.tables.databases import check_writable

    place = DatabaseTable.parse(url)
    check_writable(place)
    return place


write_back_option: Any = click.option(
    "--write-back",
    metavar="URL#TABLE",
    callback=_database_table,
    help="Also write source, id and entity_id to this database table, in one transaction.",
)


def write_back(entities: pa.Table, place: DatabaseTable) -> str:
    """Write the crosswalk of an `entities` table, and return a line that says so."""
    from linkwright.tables.databases import write_crosswalk

    write_crosswalk(entities, place)
    return f"Written to the table {place.name} in {place.database}."


def folder_or_table(
    out: Path | None, printed: str | None, place: DatabaseTable | None, also: list[str], file_format: str
) -> tuple[Path | None, str | None]:
    """Return the folder to write and the table to print. Options that don't go together are refused."""
    if out is None and not (printed or place):
        raise InputError("Missing option '--out'. Name a folder, or - for standard output.")
    folder = None if out == Path("-") else out
    if out and not folder:
        printed = printed or "entities"
    if also and not folder:
        raise InputError(
            "--also adds files to a folder. Name one with --out, or choose a table with --print."
        )
    if printed and file_format not in ("csv", "json") and sys.stdout.isatty():
        raise InputError(f"A terminal can't show {file_format}. Redirect the output, or give --out a folder.")
    return folder, printed


def print_table(name: str, table: pa.Table, file_format: str) -> None:
    write_table(name, table, sys.stdout.buffer, file_format)
    sys.stdout.buffer.flush()
