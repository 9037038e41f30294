"""Lists in which one person has values that nobody else has."""

import pyarrow as pa

from linkwright.synth.people import generate
from linkwright.tables.write import csv_chunks

EMAIL = "zebedee.q@example.org"
# Their last row has neither their surname as they spell it, nor their e-mail address.
ROWS = [
    ["ZQ-4471", "Zebedee", "Quillfeather", "1961-07-19", "77 Xanthippe Row", EMAIL, "07700 900417"],
    ["ZQ-4472", "Zebedee", "Quillfeather", "1961-07-19", "77 Xanthippe Row", "", ""],
    ["ZQ-4473", "Zebedee", "Quilfeather", "1961-07-19", "77 Xanthippe Row", "", "07700 900417"],
]
COLUMNS = ["id", "given_name", "surname", "date_of_birth", "address", "email", "phone"]
VALUES = ["Zebedee", "Quillfeather", "Quilfeather", "Xanthippe", "07700 900417", "ZQ-447", "1961-07-19"]


def people(rows=ROWS, others=150, seed=1):
    """Invented people, with these rows in their midst."""
    cells = generate(others, seed=seed).table.cells.select(COLUMNS[:5])
    contacts = [
        [f"{name.lower()}{n}@example.com" * (n % 2), f"0161 496 {n:04}" * (n % 3 == 0)]
        for n, name in enumerate(cells["surname"].to_pylist(), seed * others)
    ]
    for name, column in zip(COLUMNS[5:], zip(*contacts, strict=True), strict=True):
        cells = cells.append_column(name, pa.array(column, pa.large_string()))
    own = pa.Table.from_pylist([dict(zip(COLUMNS, row, strict=True)) for row in rows], cells.schema)
    return pa.concat_tables([cells[:40], own, cells[40:]])


def as_csv(cells):
    return b"".join(csv_chunks(cells))
