"""`linkwright encode`."""

from pathlib import Path
from typing import Any

import click

from linkwright.cli.options import read_file, reading_options
from linkwright.cli.terminal import FILE, TABLE
from linkwright.clk.fields import FIELDS
from linkwright.clk.files import encoded_table, fields_in
from linkwright.errors import InputError
from linkwright.tables.folders import refuse_overwriting
from linkwright.tables.write import write_csv


@click.command()
@click.argument("file", type=TABLE)
@click.option(
    "--secret-file", type=FILE, required=True, help="A text file with the secret that both parties share."
)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The CSV file to write."
)
@click.option(
    "--fields",
    default="",
    metavar="FIELD[=COLUMN],…",
    help=f"What to encode, from {', '.join(field.name for field in FIELDS)}. "
    "By default all that are found but identifier.",
)
@reading_options
def encode(
    file: Path | str, secret_file: Path, out: Path, fields: str, id: str | None, **reading: Any
) -> None:
    """Turn FILE into ids and encodings. `linkwright link` takes two such files, and never sees a name."""
    if out.suffix.lower() in (".json", ".parquet", ".xlsx", ".xls", ".zip", ".gz"):
        raise InputError("An encoded file is written as CSV. Give --out a name that ends in .csv.")
    wanted = [each for each in fields.split(",") if each.strip()]
    encoded = encoded_table(read_file(file, **reading), id, secret_file.read_bytes(), wanted)
    refuse_overwriting([out], [file, secret_file])
    out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(encoded, out)
    click.echo(f"Encoded {len(encoded):,} rows with --fields {','.join(fields_in(encoded))}")
    click.echo(f"The other party needs the same fields and secret. Written to {out}.")
