"""Writing tables into a folder, without replacing a file that they were made from."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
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


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files are then moved in, so that a failure leaves earlier ones whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".writing-") as scratch:
        yield Path(scratch)
        for path in sorted(Path(scratch).iterdir()):
            path.replace(folder / path.name)


def write_file(table: pa.Table, path: Path) -> None:
    """Write a table in the format that the path's ending names."""
    with path.open("wb") as file:
        write_table(path.stem, table, file, path.suffix[1:])


def write_tables(
    tables: Mapping[str, pa.Table], folder: Path, inputs: Iterable[object], file_format: str = "csv"
) -> list[Path]:
    """Write a file for each table, and return the paths."""
    paths = [folder / f"{name}.{file_format}" for name in tables]
    refuse_overwriting(paths, inputs)
    with staged(folder) as scratch:
        for path, table in zip(paths, tables.values(), strict=True):
            write_file(table, scratch / path.name)
    return paths
