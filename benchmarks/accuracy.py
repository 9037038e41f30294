"""Print the manual's accuracy table for a folder of labelled sets, with any mechanisms switched off.

    python -m benchmarks.accuracy FOLDER [SET ...] [--without MECHANISM] [--set-aside]

A set is a folder with the files `a.csv`, `b.csv` and so on, each with a column `id`, and `truth.csv`, which
lists every true pair as `id_a` and `id_b`. Where only some pairs were judged, `labelled.csv` lists those.
With three files or more, an id starts with its file's letter. The job gets no settings and no truth.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from math import comb
from pathlib import Path
from typing import NamedTuple

import click
import pandas as pd

import linkwright
from benchmarks.accuracy_switches import SWITCHES

# The rows of these are not looked at in development, so they are the better guide to new data.
SET_ASIDE = ("ferc_eia_plants", "wdc_products")
HEADER = "| Set | Use | Rows | Precision | Recall | F1 | Estimated F1 |\n|---|---|---|---|---|---|---|"

Entities = dict[tuple[str, str], str]  # Each row's entity, by its source and id.


class Accuracy(NamedTuple):
    precision: float
    recall: float
    f1: float


def pairwise_accuracy(entities: Entities, folder: Path) -> Accuracy:
    """Measure the pairs of rows that share an entity. Among several files, only pairs across files count."""
    truth = _are_linked(entities, folder / "truth.csv")
    if (folder / "labelled.csv").exists():
        links = sum(_are_linked(entities, folder / "labelled.csv"))
    else:
        links = _pairs_within(entities.values())
        if len(_sources(entities)) > 1:
            links -= _pairs_within((source, entity) for (source, _), entity in entities.items())
    right = sum(truth)
    return Accuracy(right / max(links, 1), right / len(truth), 2 * right / (links + len(truth)))


def _sources(entities: Entities) -> list[str]:
    return sorted({source for source, _ in entities})


def _pairs_within(groups: Iterable[object]) -> int:
    return sum(comb(size, 2) for size in Counter(groups).values())


def _are_linked(entities: Entities, path: Path) -> list[bool]:
    """Return, for each pair that a file lists, whether its rows share an entity."""
    table, sources = pd.read_csv(path, dtype=str, keep_default_na=False), _sources(entities)
    pairs = zip(table["id_a"], table["id_b"], strict=True)
    if len(sources) > 2:
        return [entities[one[0], one] == entities[other[0], other] for one, other in pairs]
    return [entities[sources[0], one] == entities[sources[-1], other] for one, other in pairs]


def table_row(folder: Path) -> str:
    """Link one set, and return its line of the table."""
    job = linkwright.link(*sorted(folder.glob("[a-z].*")), id="id")
    entities = {
        (source, id): entity for source, id, entity in job.entities[["source", "id", "entity_id"]].values
    }
    sizes = job.entities["source"].value_counts().sort_index()
    if len(sizes) > 2:
        rows = f"{sizes.sum():,} in {len(sizes)} files"
    else:
        rows = " × ".join(f"{size:,}" for size in sizes)
    estimate = job.summary["estimate"] or {}
    figures = [*pairwise_accuracy(entities, folder), estimate.get("f1")]
    cells = ["" if figure is None else f"{figure:.3f}".removeprefix("0") for figure in figures]
    use = "set aside" if folder.name in SET_ASIDE else "developed on"
    return f"| {' | '.join([folder.name, use, rows, *cells])} |"


@click.command(help=__doc__.splitlines()[0])
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("sets", nargs=-1)
@click.option("--without", multiple=True, type=click.Choice(list(SWITCHES)), help="May be repeated.")
@click.option("--set-aside", is_flag=True, help="Also score the sets that are kept out of development.")
def main(folder: Path, sets: tuple[str, ...], without: tuple[str, ...], set_aside: bool) -> None:
    found = [path.parent.name for path in folder.glob("*/truth.csv")]
    allowed = [name for name in found if set_aside or name not in SET_ASIDE]
    if unknown := [name for name in sets if name not in allowed]:
        raise click.UsageError(f"{unknown[0]} is no labelled set in {folder}, or it needs --set-aside.")
    if not allowed:
        raise click.UsageError(f"No folder in {folder} has a truth.csv.")
    with ExitStack() as switched_off:
        for name in without:
            switched_off.enter_context(SWITCHES[name]())
        click.echo(HEADER)
        for name in sets or sorted(allowed, key=lambda name: (name in SET_ASIDE, name)):
            click.echo(table_row(folder / name))


if __name__ == "__main__":
    main()
