"""`linkwright profit`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from linkwright.cli.terminal import FILE
from linkwright.evaluate.profit import best_levels, read_stats
from linkwright.spec import Spec
from linkwright.tables.read import read_table


@click.command()
@click.argument("stats", type=FILE)
@click.option("--penalty", type=float, default=1, metavar="A", help="What a wrong link costs. By default 1.")
@click.option("--reward", type=float, default=1, metavar="B", help="What a right link earns. By default 1.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def profit(stats: Path, penalty: float, reward: float, as_json: bool) -> None:
    """Choose the most profitable level from the stats.csv of a job with truth."""
    spec = Spec.parse({"penalty": penalty, "reward": reward})
    chosen = best_levels(read_stats(read_table(stats)), spec.penalty, spec.reward)
    if as_json:
        click.echo(json.dumps({name: asdict(best) for name, best in chosen.items()}))
        return
    for name, best in chosen.items():
        choice = "link nothing" if best.level is None else f"link from {best.level:.4g}"
        if (line := best.line) is None:
            note = "recommended"
        elif line.slope is None:
            note = f"x = {line.x:.6g}"
        else:
            note = f"y = {line.slope:.4g}(x - {line.x:.6g}) + {line.y:.6g}"
        click.echo(f"{name:9} {choice}, which earns {best.profit:,.10g} ({note})")
