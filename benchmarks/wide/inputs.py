"""The files that the cases read. Each is written into the current folder, unless it is there."""

import gzip
import random
import secrets
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

PARTS = tuple(f"part{part}.csv" for part in range(5))


def write(names: Iterable[str], rows: int) -> None:
    import pyreadstat

    from linkwright.tables.write import write_table

    for name in sorted(name for name in names if not Path(name).exists()):
        stem, _, ending = name.partition(".")
        if stem == "secret":
            _secret()
        elif ending in ("sav", "dta"):
            getattr(pyreadstat, f"write_{ending}")(_table(stem, rows).to_pandas(), name)
        elif ending == "jsonl":
            _table(stem, rows).to_pandas().to_json(name, orient="records", lines=True)
        elif ending == "cp1252.csv":
            _table(stem, rows).to_pandas().to_csv(
                name, sep=";", index=False, encoding="cp1252", errors="replace"
            )
        else:
            with gzip.open(name, "wb", 1) if ending.endswith(".gz") else open(name, "wb") as file:
                write_table(stem, _table(stem, rows), file, ending.removesuffix(".gz"))


def _secret() -> str:
    if not (path := Path("secret.txt")).exists():
        path.write_text(secrets.token_hex(32))
    return path.read_text()


@cache
def _table(stem: str, rows: int) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    import linkwright
    from benchmarks import geocoding, things
    from linkwright.synth.people import generate

    if stem == "people":
        return generate(rows, seed=2).table.cells
    if stem in things.KINDS:
        return things.generate(stem, rows)[0]
    if stem in ("a", "b", "truth", "few_a", "few_b"):  # Two files share the rows, or a tenth of them.
        both = _two(max(rows // 20, 100) if stem.startswith("few") else rows // 2)
        return both.truth() if stem == "truth" else getattr(both, stem[-1]).table.cells
    if stem.startswith("encoded"):
        return linkwright.encode_table(_table(stem[-1], rows), secret=_secret(), id="id")
    if stem in ("places", "reference"):
        places, reference = geocoding.region(rows)
        return pa.table(places[["id", "address"]] if stem == "places" else reference)
    people = _table("people", rows)
    if stem.startswith("part"):
        return people.take(pa.array(range(int(stem[-1]), rows, len(PARTS))))
    if stem == "unsplit":
        cells = people.cast(pa.schema(dict.fromkeys(people.column_names, pa.string())))
        name = pc.binary_join_element_wise(cells["given_name"], cells["surname"], " ")
        address = pc.binary_join_element_wise(cells["address"], cells["city"], cells["postcode"], ", ")
        return (
            cells.select(["id", "date_of_birth", "phone"])
            .append_column("name", name)
            .append_column("address", address)
        )
    assert stem == "wide", stem
    rng = random.Random(2)
    for column in range(60 - people.num_columns):
        values = [f"{rng.randrange(10 ** (1 + column % 4))}" for _ in range(rows)]
        people = people.append_column(f"measure {column}", pa.array(values))
    return people


@cache
def _two(rows: int) -> Any:
    from linkwright.synth.people import generate_two

    return generate_two(rows, rows, seed=2)
