"""What the commands share: their kinds of path, and a progress bar."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from linkwright.progress import SILENT, Progress

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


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
