"""Measure the metric `learned` against edit distance on scanned text, or as a part of the automatic method.

    python -m benchmarks.error_model
    python -m benchmarks.error_model --ablation FOLDER [SET ...]

The ablation prints the table of `benchmarks.accuracy` for an automatic method that also asks the error model
about names which its own levels find barely alike. Compare it with that benchmark's own output.
"""

import random
import re
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
import pandas as pd

import linkwright
from benchmarks.accuracy import HEADER, SET_ASIDE, table_row
from linkwright import pipeline
from linkwright.compare.by_type import LevelComparer
from linkwright.levels.by_metric import metric_comparison
from linkwright.levels.comparison import ALIKE, CLOSE, DIFFERENT, STEPS, TYPO, level_of
from linkwright.spec import Spec
from linkwright.synth.people import generate
from linkwright.tables.read import read_table

CONFUSIONS = {"m": "rn", "l": "1", "o": "0", "e": "c", "d": "cl", "w": "vv", "h": "b", "s": "5", "i": "l"}
COLUMNS = ["given_name", "surname", "address", "city"]


def scanned(rows: int, rate: float, seed: int = 1) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return invented people, a scan of half of them and of as many others, and the true pairs.

    The scanner misreads each of the `CONFUSIONS` at this rate.
    """
    rng = random.Random(seed)

    def misread(text: str) -> str:
        pattern = f"[{''.join(CONFUSIONS)}]"
        return re.sub(pattern, lambda c: CONFUSIONS[c[0]] if rng.random() < rate else c[0], text.lower())

    people = generate(rows * 3 // 2, seed, duplicates=0).table.cells.to_pandas()[["id", *COLUMNS]]
    a, b = people[:rows], people[rows // 2 :].copy()
    b[COLUMNS] = b[COLUMNS].map(misread)
    both = a.id[rows // 2 :]
    return a, b, pd.DataFrame({"id_a": both, "id_b": both})


def on_scans(rows: int) -> None:
    """Each metric gets all the columns and the tolerance method's best level, by the truth."""
    metrics = ["learned", *(f"edit:threshold={edits}" for edits in (1, 2, 3, 4)), "jaro-winkler"]
    click.echo(f"| Misread | {' | '.join(metrics)} | Seconds for learned |\n{'|---' * (len(metrics) + 2)}|")
    for rate in (0.1, 0.3, 0.5):
        a, b, truth = scanned(rows, rate)
        cells, seconds = [], []
        for metric in metrics:
            started = time.perf_counter()
            job = linkwright.link(a, b, id="id", truth=truth, metric=metric)
            cells.append(f"{job.summary['accuracy']['links']['f1']:.3f}")
            seconds.append(time.perf_counter() - started)
        click.echo(f"| {rate:.0%} | {' | '.join(cells)} | {seconds[0]:.1f} |")


def ablated_row(folder: Path) -> str:
    """Learn a set's edits from its sure pairs, and link it again with those raising the levels."""
    inputs = pipeline.load(Spec(id_a="id"), *map(read_table, sorted(folder.glob("[a-z].*"))))
    spec = pipeline.resolve_spec(inputs, Spec(id_a="id"))
    spec = spec.replace(columns=[column.replace(metric="learned") for column in spec.columns])
    fitted = pipeline.resolve_spec(inputs, spec).columns[0].metric
    by_errors, plain = metric_comparison(fitted), LevelComparer.__init__

    def with_error_model(field):
        own = field.type.comparison
        if own.statistics or CLOSE not in own.levels or field.role not in ("given", "surname", "place"):
            return field

        def prepare(values):
            usual, learned = own.prepare(values), by_errors.prepare(values)

            def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
                outcomes = usual(x, y)
                apart = np.flatnonzero(np.isin(level_of(outcomes), [ALIKE, DIFFERENT]))
                outcomes[apart[level_of(learned(x[apart], y[apart])) == TYPO]] = CLOSE * STEPS
                return outcomes

            return compare

        return replace(field, type=replace(field.type, comparison=replace(own, prepare=prepare)))

    def start(comparer: LevelComparer, fields: list) -> None:
        plain(comparer, fields)
        changed = map(with_error_model, fields)
        vars(comparer)["_compare_codes"] = [f.type.comparison.prepare(f.compared_values) for f in changed]

    with patch.object(LevelComparer, "__init__", start):
        return table_row(folder)


@click.command(help=__doc__.splitlines()[0])
@click.option("--ablation", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rows", default=2000, help="In each of the two files of the scan.")
@click.argument("sets", nargs=-1)
def main(ablation: Path | None, rows: int, sets: tuple[str, ...]) -> None:
    if ablation is None:
        return on_scans(rows)
    click.echo(HEADER)
    found = sorted(path.parent.name for path in ablation.glob("*/truth.csv"))
    for name in sets or [name for name in found if name not in SET_ASIDE]:
        click.echo(ablated_row(ablation / name))
    return None


if __name__ == "__main__":
    main()
