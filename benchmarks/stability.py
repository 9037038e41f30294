"""Show how far the automatic method's F1 moves with EM's starting values, fewer rows or one column less.

    python -m benchmarks.stability FOLDER SET [SET ...]

The sets are laid out as for `benchmarks.accuracy`. A fall that the lost rows or column can't explain means
that EM has settled on a bad optimum.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import click
import numpy as np
import pandas as pd

import linkwright
from benchmarks.accuracy import pairwise_accuracy
from linkwright.models.mixture.layout import normalised
from linkwright.models.mixture.model import Model
from linkwright.models.mixture.priors import Priors

HEADER = "| Set | As it is | Random starts | ½, ¼ of the rows | Without a column |\n|---|---|---|---|---|"
_STARTS = 4


def random_start(seed: int) -> AbstractContextManager[Any]:
    """Multiply each starting m, own distribution and class size by exp(z), for a standard normal z."""
    original = Priors.mean_model

    def perturbed(*arguments: Any) -> Model:
        model, random = original(*arguments), np.random.default_rng(seed)
        m, own, prior = (
            each * random.lognormal(size=each.shape) for each in (model.m, model.own, model.prior)
        )
        prior[0] = model.prior[0]
        return replace(model, m=normalised(m), own=normalised(own, axis=1), prior=normalised(prior))

    return patch.object(Priors, "mean_model", perturbed)


def _read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def f1(folder: Path, change: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows) -> str:
    """Link a set with each file changed, and measure it on the labelled pairs among the rows that remain."""
    files = [change(_read(path)) for path in sorted(folder.glob("[a-z].csv"))]
    found = linkwright.link(*files, id="id").entities
    entities = {(source, id): entity for source, id, entity in found[["source", "id", "entity_id"]].values}
    with TemporaryDirectory() as scratch:
        for path in (folder / "truth.csv", folder / "labelled.csv"):
            if path.exists():
                pairs = _read(path)
                remains = pairs["id_a"].isin(found["id"]) & pairs["id_b"].isin(found["id"])
                pairs[remains].to_csv(Path(scratch, path.name), index=False)
        return f"{pairwise_accuracy(entities, Path(scratch)).f1:.3f}".removeprefix("0")


def table_row(folder: Path) -> str:
    starts = []
    for seed in range(_STARTS):
        with random_start(seed):
            starts.append(f1(folder))
    samples = [f1(folder, partial(pd.DataFrame.sample, frac=share, random_state=1)) for share in (0.5, 0.25)]
    without = [
        f"{name} {f1(folder, partial(pd.DataFrame.drop, columns=name, errors='ignore'))}"
        for name in _read(folder / "a.csv").columns.drop("id")
    ]
    return f"| {folder.name} | {f1(folder)} | {' | '.join(map(', '.join, (starts, samples, without)))} |"


@click.command(help=__doc__.splitlines()[0])
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("sets", nargs=-1, required=True)
def main(folder: Path, sets: tuple[str, ...]) -> None:
    click.echo(HEADER)
    for name in sets:
        click.echo(table_row(folder / name))


if __name__ == "__main__":
    main()
