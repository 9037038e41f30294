"""The arguments and options that several commands take, and reading a file by them."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from linkwright.cli.terminal import FOLDER, TABLE
from linkwright.errors import InputError
from linkwright.tables.read import SheetChoiceNeeded, read_table
from linkwright.tables.table import Table


def comma_separated(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> list[str]:
    """Read names that are separated by commas, and quoted as in CSV where one has a comma."""
    lines = csv.reader(texts, skipinitialspace=True)
    return [name.strip() for names in lines for name in names if name.strip()]


def _all_of(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


reading_options = _all_of(
    click.option("--id", metavar="COLUMN", help="The column of the rows' own ids, if they have any."),
    click.option("--sheet", metavar="NAME", help="The sheet, zipped file or JSON list of FILE to read."),
    click.option(
        "--encoding", metavar="NAME", help="Of FILE, such as cp1252. By default it is told from it."
    ),
    click.option(
        "--header-row", type=int, metavar="N", help="The row that names the columns. 0 if none does."
    ),
)
list_argument = click.argument("folder", type=FOLDER)
record_arguments = _all_of(list_argument, click.argument("source"), click.argument("record_id", metavar="ID"))
by_option = click.option(
    "--by", default="", metavar="NAME", help="Who is doing this, for the list's history."
)
suppress_option = click.option(
    "--suppress", type=TABLE, multiple=True, help="A list of those to leave out of any mailing."
)


def read_file(file: Path | str, flag: str = "--sheet", **reading: Any) -> Table:
    """Read a table, and tell of anything that was skipped or assumed. `flag` is what chooses its sheet."""
    try:
        table = read_table(file, **reading)
    except SheetChoiceNeeded as error:
        raise InputError(f"{error} Name it with {flag}.") from None
    for note in table.notes:
        click.echo(f"Warning: {table.name}: {note}", err=True)
    return table
