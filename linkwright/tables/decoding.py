"""From a text file's bytes to UTF-8."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from linkwright.errors import InputError

BLOCK_BYTES = 4 * 2**20


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            yield block


def find_encoding(path: Path, name: str) -> str:
    """The encoding of the first stretch of the file that is more than ASCII."""
    with path.open("rb") as file:
        while sample := file.read(BLOCK_BYTES):
            if not sample.isascii() or b"\0" in sample:
                sample += file.readline(BLOCK_BYTES)
                break
        else:
            return "utf-8"
    import chardet

    if b"\0" not in sample:
        # Rows of plain ASCII say nothing of the encoding, and are nearly all of chardet's work.
        sample = b"\n".join(line for line in sample.splitlines() if not line.isascii())[: 2**18]
        sample = sample.rpartition(b"\n")[0] if len(sample) == 2**18 and b"\n" in sample else sample
    encoding = chardet.detect(sample, max_bytes=len(sample), prefer_superset=True)["encoding"]
    if encoding is None:
        raise not_a_table(name)
    return encoding


def not_a_table(name: str) -> InputError:
    return InputError(f"{name} is not a table. Use CSV, TSV, XLSX, XLS, ODS, JSON Lines or Parquet.")


def utf8_blocks(path: Path, name: str, encoding: str) -> Iterator[tuple[bytes, float]]:
    """The file as UTF-8 with no byte order mark, each block with the share of the file read so far."""
    decoder = codecs.getincrementaldecoder(encoding)()
    size, done = path.stat().st_size, 0
    for block in _blocks(path):
        try:
            if encoding == "utf-8" and block.isascii() and not decoder.getstate()[0]:
                recoded = block
            else:
                recoded = decoder.decode(block, final=done + len(block) == size).encode()
        except UnicodeError:
            raise InputError(
                f"{name}, line {_undecodable_line(path, encoding):,}: this line is not {encoding} text like the "
                "rest of the file. Save the file again as CSV UTF-8."
            ) from None
        done += len(block)
        yield recoded.removeprefix(codecs.BOM_UTF8) if done == len(block) else recoded, done / size


def _undecodable_line(path: Path, encoding: str) -> int:
    with path.open(encoding=encoding, errors="replace") as lines:
        return next((number for number, line in enumerate(lines, 1) if re.search("\ufffd", line)), 1)
