"""Time the methods for researchers on two generated files, beside the automatic method.

    python -m benchmarks.research ROWS

Each file has ROWS rows. Times are in seconds within one process, after small jobs have loaded the kernels.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import linkwright
from linkwright.synth.people import generate_two


def level(condition: str, m: float, u: float) -> dict[str, Any]:
    return {"sql_condition": condition, "m_probability": m, "u_probability": u}


def splink_model(rows: int) -> dict[str, Any]:
    """Return a model in Splink's format, with round weights and three levels for each of six columns."""
    comparisons = [
        [
            {"sql_condition": f"{name}_l IS NULL OR {name}_r IS NULL", "is_null_level": True},
            level(f"{name}_l = {name}_r", 0.8, 0.001) | {"tf_adjustment_column": name},
            level(f"jaro_winkler_similarity({name}_l, {name}_r) >= 0.9", 0.15, 0.005),
            level("ELSE", 0.05, 0.994),
        ]
        for name in ("given_name", "surname", "date_of_birth", "address", "postcode", "phone")
    ]
    rules = ["l.surname = r.surname AND l.date_of_birth = r.date_of_birth", "l.phone = r.phone"]
    return {
        "probability_two_random_records_match": 0.5 / rows,
        "blocking_rules_to_generate_predictions": rules,
        "comparisons": [{"comparison_levels": levels} for levels in comparisons],
    }


def measure(rows: int, folder: Path, say: Callable[[str], Any]) -> None:
    def timed(name: str, step: Callable[[], Any]) -> Any:
        wall, cpu = time.perf_counter(), time.process_time()
        found = step()
        seconds = f"{time.perf_counter() - wall:.2f} | {time.process_time() - cpu:.2f}"
        f1 = (
            f"{found.summary['accuracy']['links']['f1']:.3f}" if isinstance(found, linkwright.Linkage) else ""
        )
        say(f"| {name} | {seconds} | {f1} |")
        return found

    made = generate_two(rows, rows, seed=1)
    a, b = made.a.table.cells, made.b.table.cells
    link = partial(linkwright.link, a, b, id="id", truth=made.truth())
    job = timed("Automatic", link)
    timed("Link rates of every column", lambda: job.table("link_rates"))
    timed("assign", lambda: job.assign(a))
    timed("explain", lambda: job.explain(a["id"][0].as_py(), b["id"][0].as_py()))
    timed("save_job", lambda: job.save_job(folder / "job"))
    timed("load", lambda: linkwright.load(folder / "job"))
    sampled = timed("Bayesian", lambda: link(method="bayesian"))
    timed("Its 20 draws as a table", lambda: sampled.table("draws"))
    classic = partial(link, method="fellegi-sunter")
    timed("Fellegi-Sunter", classic)
    timed("With presence", lambda: classic(presence=True))
    timed("With key-difference", lambda: classic(metric="key-difference"))
    timed("With learned", lambda: classic(metric="learned"))
    timed("A Splink model", lambda: link(model=linkwright.from_splink(splink_model(rows))))


@click.command(help=__doc__.splitlines()[0])
@click.argument("rows", type=click.IntRange(100))
def main(rows: int) -> None:
    with TemporaryDirectory() as folder:
        measure(300, Path(folder), lambda line: None)
        click.echo("| Step | Wall | CPU | F1 |\n|---|---|---|---|")
        measure(rows, Path(folder), click.echo)


if __name__ == "__main__":
    main()
