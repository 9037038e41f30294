"""`linkwright mutate`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from linkwright.cli.terminal import TABLE, progress_bar
from linkwright.synth.labelled_tables import labelled
from linkwright.synth.mutation import mutated
from linkwright.tables.folders import refuse_overwriting
from linkwright.tables.locations import name_of
from linkwright.tables.read import read_table
from linkwright.tables.write import write_csv


@click.command()
@click.argument("file", type=TABLE)
@click.argument("id_field")
@click.argument("out")
@click.argument("groups", nargs=-1, required=True, metavar="n:m:d…")
@click.option(
    "-s", "--seed", type=int, default=0, show_default=True, help="The same seed gives the same files."
)
@click.option("-e", "--exclude", multiple=True, metavar="FIELD", help="A column to copy unchanged.")
@click.option("--letters-only", is_flag=True, help="Insert no digits, spaces or punctuation.")
@click.option("--nicknames", is_flag=True, help="Also replace names with their nicknames.")
@click.option("--sheet", metavar="NAME", help="The sheet, if FILE is a workbook with several.")
def mutate(file: Path | str, id_field: str, out: str, sheet: str | None, **how: Any) -> None:
    """Write damaged copies of rows to OUT.csv, and their truth to OUT.oracle.json.

    Each group picks n rows not picked before, and makes d copies of each with m mutations.
    """
    copies, oracle = (Path(out.removesuffix(".csv") + ending) for ending in (".csv", ".oracle.json"))
    refuse_overwriting([copies, oracle], [file])
    with progress_bar() as progress:
        originals = labelled(read_table(file, sheet=sheet), id_field)
        made = mutated(originals, progress=progress.part(0, 0.5), **how)
        made = replace(made, a=made.a.with_look_alikes(progress.part(0.5, 1)))
    truth = made.oracle()
    copies.parent.mkdir(parents=True, exist_ok=True)
    write_csv(made.b.table.cells, copies)
    oracle.write_text(json.dumps(truth, ensure_ascii=False), encoding="utf-8")
    click.echo(f"Wrote {len(made.b.table):,} rows to {copies}, and their truth to {oracle}.")
    if unknown := len(made.unknown_pairs()):
        click.echo(
            f"{name_of(file)} may hold duplicates of its own. "
            f"Pairs listed as unknown, and not scored: {unknown:,}."
        )
