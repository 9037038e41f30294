"""What the commands share: their kinds of path, and a progress bar."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from linkwright.progress import SILENT, Progress
from linkwright.tables.database_urls import is_url

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _Table(click.Path):
    """A file. A database's URL, or - for standard input, is passed on as text."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value if is_url(value) or value == "-" else super().convert(value, param, ctx)


class _Folder(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if is_url(value):  # A folder of that name would hold the password.
            self.fail("name a folder. A table in a database is written by --write-back.", param, ctx)
        return super().convert(value, param, ctx)


TABLE = _Table(exists=True, dir_okay=False, path_type=Path)
FOLDER = _Folder(file_okay=False, path_type=Path)


class _Bar(Progress):
    def __init__(self, bar: Any) -> None:
        self._bar = bar

    def advance(self, done: float, doing: str) -> None:
        self._bar.set_description_str(doing, refresh=doing != self._bar.desc)
        self._bar.update(max(min(done, 1) - self._bar.n, 0))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show progress on standard error if that is a terminal, and clear it at the end."""
    if not sys.stderr.isatty():
        yield SILENT
        return
    from tqdm import tqdm

    layout = "{percentage:3.0f}% |{bar:30}| {elapsed} {desc}"
    with tqdm(total=1, bar_format=layout, leave=False, miniters=0) as bar:
        yield _Bar(bar)
