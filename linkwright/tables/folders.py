"""Writing tables into a folder, without replacing a file that they were made from."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from linkwright.errors import InputError
from linkwright.tables.locations import file_of
from linkwright.tables.write import write_table


def refuse_overwriting(paths: Collection[Path], inputs: Iterable[object]) -> None:
    """Raise an `InputError` if any of the paths is one of the inputs, of which only files count."""
    for source in filter(None, map(file_of, inputs)):
        if any(path.exists() and path.samefile(source) for path in paths):
            raise InputError(f"That would overwrite {source}, which is an input. Write it somewhere else.")


def write_tables(
    tables: Mapping[str, pa.Table], folder: Path, inputs: Iterable[object], file_format: str = "csv"
) -> list[Path]:
    """Write a file for each table and then move them all in, so that a failure leaves earlier ones whole."""
    paths = [folder / f"{name}.{file_format}" for name in tables]
    refuse_overwriting(paths, inputs)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".writing-") as scratch:
        for path, table in zip(paths, tables.values(), strict=True):
            with Path(scratch, path.name).open("wb") as file:
                write_table(path.stem, table, file, file_format)
        return [Path(scratch, path.name).replace(path) for path in paths]
