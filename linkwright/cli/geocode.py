"""`linkwright geocode`."""

from pathlib import Path
from typing import Any

import click
import pyarrow.compute as pc

from linkwright.cli.options import read_file, reading_options
from linkwright.cli.terminal import FOLDER, TABLE, progress_bar
from linkwright.geocoding.matching import NOT_FOUND, PRECISIONS, geocoded, with_coordinates
from linkwright.tables.folders import write_tables
from linkwright.tables.ids import row_ids


@click.command()
@click.argument("file", type=TABLE)
@click.argument("reference", type=TABLE)
@click.option("--out", type=FOLDER, required=True, help="The folder to write geocoded.csv and rows.csv into.")
@click.option("--reference-sheet", metavar="NAME", help="The sheet of REFERENCE to read.")
@reading_options
def geocode(
    file: Path | str, reference: Path | str, out: Path, reference_sheet: str | None, **reading: Any
) -> None:
    """Place each address in FILE by REFERENCE, a file of addresses with their latitude and longitude."""
    id_column = reading.pop("id")
    table = read_file(file, **reading)
    known = read_file(reference, "--reference-sheet", sheet=reference_sheet)
    ids = row_ids(table, id_column)
    with progress_bar() as progress:
        points = geocoded(table, known, id_column, progress)
    tables = {"geocoded": points.add_column(0, "id", ids), "rows": with_coordinates(table, points)}
    write_tables(tables, out, [file, reference])
    for name in (*(each.name for each in reversed(PRECISIONS)), NOT_FOUND):
        click.echo(f"{name:9}{pc.sum(pc.equal(points['precision'], name)).as_py():>11,}")
    click.echo(f"Written to {out}.")
