"""Telling a file's format from its content, and opening it with that format's reader."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from linkwright.errors import InputError
from linkwright.tables import archives, limits, unsupported
from linkwright.tables.decoding import find_encoding, utf8_blocks
from linkwright.tables.delimited import open_delimited
from linkwright.tables.json_files import is_json, open_json
from linkwright.tables.parquet import open_parquet
from linkwright.tables.reader import Choices, OpenTable, SheetChoiceNeeded
from linkwright.tables.statistics_files import open_statistics, statistics_format
from linkwright.tables.vcard import is_vcard, open_vcard
from linkwright.tables.workbook import open_workbook


@contextmanager
def open_file(path: Path, name: str, choices: Choices, scratch: Path | None = None) -> Iterator[OpenTable]:
    """Open a file of any format. An archive is unpacked under `scratch`, or in the system's folder."""
    start = _first_bytes(path, name)
    if not archives.is_archive(path, start):
        yield _open_unpacked(path, start, name, choices)
        return
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        unpacked = Path(folder, "unpacked")
        member = archives.unpack(path, start, name, choices.sheet, unpacked)
        start = _first_bytes(unpacked, name)
        if archives.is_archive(unpacked, start):
            raise InputError(f"{name} holds another archive. Unpack it first.")
        chose_member = member is not None and member == choices.sheet
        try:
            source = _open_unpacked(
                unpacked, start, name, replace(choices, sheet=None) if chose_member else choices
            )
        except SheetChoiceNeeded:
            if chose_member:  # There is no way to choose twice.
                raise InputError(f"{name}: {member} holds several tables. Unpack it first.") from None
            raise
        yield source.with_notes(f"The file {member} in the archive was read.") if member else source


def _first_bytes(path: Path, name: str) -> bytes:
    try:
        if path.exists() and not path.is_file() and not path.is_dir():
            raise InputError(f"{name} is a pipe or device. Save its content as a file first.")
        with path.open("rb") as file:
            start = file.read(512)
    except OSError as error:
        raise InputError(f"{name} can't be opened: {error.strerror}.") from None
    if (size := path.stat().st_size) > limits.MAX_FILE_BYTES:
        raise InputError(
            f"{name} is {size / 10**9:.1f} GB, and the limit is {limits.MAX_FILE_BYTES // 10**9} GB. "
            "Remove columns that you don't need, or split it."
        )
    return start


def _open_unpacked(path: Path, start: bytes, name: str, choices: Choices) -> OpenTable:
    if start.startswith(b"PAR1\x15"):
        return open_parquet(path, name)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return open_workbook(path, name, choices)
    if kind := statistics_format(start):
        return open_statistics(path, name, kind, choices)
    unsupported.check_binary(start, name)
    encoding, notes = (choices.encoding, ()) if choices.encoding else find_encoding(path, name)
    return _open_text(path, name, encoding, choices).with_notes(*notes)


def _open_text(path: Path, name: str, encoding: str, choices: Choices) -> OpenTable:
    read = partial(utf8_blocks, path, name, encoding, is_guess=not choices.encoding)
    chunks, size = read(), path.stat().st_size
    first, done = next(chunks, (b"", 1.0))
    unsupported.check_text(first, name)
    if is_vcard(first):
        return open_vcard(read(), size, name, encoding)
    if is_json(first):
        return open_json(read, size, name, encoding, choices)
    return open_delimited(chain([(first, done)], chunks), name, encoding, choices)
