"""`linkwright generate`."""

from pathlib import Path

import click

from linkwright.cli.terminal import FOLDER, progress_bar
from linkwright.synth import people
from linkwright.tables.folders import write_tables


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
            files = {"a": one.table.cells, "truth": one.truth()}
        else:
            share = {} if duplicates is None else {"overlap": duplicates}
            two = people.generate_two(rows, rows_b, seed, households=households, **share)
            files = {"a": two.a.table.cells, "b": two.b.table.cells, "truth": two.truth()}
        progress.advance(0.8, "Writing files")
        written = write_tables(files, out, [])
    names = ", ".join(path.name for path in written)
    click.echo(f"Wrote {names} to {out}. True pairs: {len(files['truth']):,}.")
