"""`linkwright profile`."""

from pathlib import Path
from typing import Any

import click

from linkwright.cli.options import read_file, reading_options
from linkwright.cli.terminal import FOLDER, TABLE, progress_bar
from linkwright.quality.findings import TABLES, check_table
from linkwright.tables.folders import write_tables
from linkwright.tables.ids import row_ids


@click.command()
@click.argument("file", type=TABLE)
@click.option("--out", type=FOLDER, required=True, help="The folder to write the four tables into.")
@reading_options
def profile(file: Path | str, out: Path, id: str | None, **reading: Any) -> None:
    """Find what will harm matching in FILE, the rules that its rows follow, and the rows that break them."""
    table = read_file(file, **reading)
    if id:
        row_ids(table, id)  # This refuses a column that can't be the id, before the work.
    with progress_bar() as progress:
        findings = check_table(table, progress)
    write_tables({name: findings.table(name, table.column, id) for name in TABLES}, out, [file])
    for line in findings.quality:
        if line["problems"]:
            click.echo(f"{line['column']}: {line['problems']}")
    click.echo(f"Rules: {len(findings.rules):,}. Cells that break one: {len(findings.exceptions):,}.")
    click.echo(f"Written to {out}.")
