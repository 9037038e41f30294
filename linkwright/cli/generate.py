"""`linkwright generate`."""

from pathlib import Path

import click

from linkwright.cli.terminal import FOLDER, progress_bar
from linkwright.synth import people
from linkwright.tables.write import write_csv


@click.command()
@click.argument("rows", type=int)
@click.option("--out", type=FOLDER, required=True, help="The folder to write into.")
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same files.")
@click.option(
    "--rows-b", type=int, metavar="ROWS", help="Make a second file, for a merge, with this many rows."
)
@click.option(
    "--duplicates",
    type=float,
    metavar="SHARE",
    help="The share of rows that repeat a person (0.25) or, of two files, that is in both (0.5).",
)
@click.option("--households/--no-households", default=True, help="Whether relatives share an address.")
def generate(
    rows: int, out: Path, seed: int, rows_b: int | None, duplicates: float | None, households: bool
) -> None:
    """Make up a list of people with duplicates: a.csv, and its true pairs in truth.csv."""
    with progress_bar() as progress:
        progress.advance(0, "Making up people")
        if rows_b is None:
            share = {} if duplicates is None else {"duplicates": duplicates}
            one = people.generate(rows, seed, households=households, **share)
            files = {"a.csv": one.table.cells, "truth.csv": one.truth()}
        else:
            share = {} if duplicates is None else {"overlap": duplicates}
            two = people.generate_two(rows, rows_b, seed, households=households, **share)
            files = {"a.csv": two.a.table.cells, "b.csv": two.b.table.cells, "truth.csv": two.truth()}
        progress.advance(0.8, "Writing files")
        out.mkdir(parents=True, exist_ok=True)
        for name, table in files.items():
            write_csv(table, out / name)
    click.echo(f"Wrote {', '.join(files)} to {out}. True pairs: {len(files['truth.csv']):,}.")
