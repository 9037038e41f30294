"""How long a list of invented people takes to match, put, load and show over HTTP, on a real server.

Run it from the project's root: `.venv/bin/python -m benchmarks.list_requests`.
"""

import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
import pyarrow as pa

from benchmarks.pages import signed_in
from linkwright.synth.people import generate
from linkwright.tables.write import csv_chunks
from tests.stack import Stack

ASKED = 500  # Rows that are kept out of the list, to be matched and put.
CHANGED = 1000


@click.command(help=__doc__)
@click.option("--rows", default=1_000_000, show_default=True)
def main(rows: int) -> None:
    people = generate(rows + ASKED).table.cells
    with tempfile.TemporaryDirectory() as folder, Stack(Path(folder)) as stack:
        stack.serve()
        client = signed_in(stack)

        def ask(method: str, path: str, **options: Any) -> Any:
            answer = client.request(method, f"{stack.url}/{path}", **options)
            if not answer.ok:
                raise click.ClickException(f"{method} {path}: {answer.text}")
            return answer.json() if "json" in answer.headers["Content-Type"] else answer.content

        page = f"lists/{ask('POST', 'api/lists', json={'name': 'People'})['id']}"
        at = f"api/{page}"

        def load(name: str, cells: pa.Table) -> None:
            file = ("people.csv", b"".join(csv_chunks(cells)))
            body = {"dataset": ask("POST", "api/datasets?wait=300", files={"file": file})["id"], "id": "id"}
            started = time.perf_counter()
            operation = ask("POST", f"{at}/sources/crm/load", json=body | {"append": True})
            while operation["status"] in ("queued", "running"):
                operation = ask("GET", f"{at}/operations/{operation['id']}?wait=60")
            click.echo(f"{name}: {operation['status']} after {time.perf_counter() - started:.1f} s")

        load("First load", people[:rows])
        moved = people[:CHANGED]
        load(
            f"{CHANGED:,} changed rows", moved.drop_columns("city").append_column("city", [["Ely"] * CHANGED])
        )
        asked = people[rows:].drop_columns("id").to_pylist()
        click.echo(f"{'Milliseconds':24} {'first':>7} {'median':>7} {'95%':>7}")
        _time("Match", lambda record: ask("POST", f"{at}/match", json=record), asked)
        put = f"{at}/sources/crm/records/new-"
        _time("Put", lambda number: ask("PUT", f"{put}{number}", json=asked[number]), range(ASKED // 2))
        entity = ask("GET", f"{put}0")["entity_id"]
        for name, path in {
            "Sources page": "",
            "Groups page": "entities/",
            "Search": f"entities/?q={asked[0]['surname']}+{asked[0]['given_name']}",
            "A group's page": f"entities/{entity}/",
        }.items():
            _time(name, lambda address: ask("GET", address), [f"{page}/{path}"] * 6)
        for name in ("entities.csv", "merged.csv"):
            started, size = time.perf_counter(), len(ask("GET", f"{at}/files/{name}?wait=300"))
            click.echo(f"{name}: {size / 1e6:.0f} MB in {time.perf_counter() - started:.1f} s")


def _time(name: str, request: Callable[[Any], object], arguments: Sequence[Any]) -> None:
    """Print the first request's time, and the percentiles of the others."""
    taken = []
    for argument in arguments:
        started = time.perf_counter()
        request(argument)
        taken.append(1000 * (time.perf_counter() - started))
    click.echo(
        f"{name:24}" + "".join(f"{each:8.1f}" for each in (taken[0], *np.percentile(taken[1:], [50, 95])))
    )


if __name__ == "__main__":
    main()
