"""From a text file's bytes to UTF-8."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from linkwright.errors import InputError

BLOCK_BYTES = 4 * 2**20


def find_encoding(path: Path, name: str) -> str:
    """The encoding of the file's first block that is more than plain ASCII."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), None)
    if sample is None:
        return "utf-8"
    import chardet

    # Among all of history's encodings, a lone José in an English list fits several better than Windows'.
    era = chardet.EncodingEra.MODERN_WEB
    encoding = chardet.detect(sample, encoding_era=era, max_bytes=len(sample), prefer_superset=True)[
        "encoding"
    ]
    if encoding is None:
        raise not_a_table(name)
    return encoding


def not_a_table(name: str) -> InputError:
    return InputError(f"{name} is not a table. Use CSV, TSV, XLSX, XLS, ODS, JSON Lines or Parquet.")


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            yield block


def utf8_blocks(path: Path, name: str, encoding: str) -> Iterator[tuple[bytes, float]]:
    """The file as UTF-8 with no byte order mark, each block with the share of the file read so far."""
    decoder = codecs.getincrementaldecoder(encoding)()
    size, done, starts_line = path.stat().st_size, 0, True
    for block in _blocks(path):
        try:
            if encoding == "utf-8" and block.isascii() and not decoder.getstate()[0]:
                recoded = block
            else:
                recoded = decoder.decode(block, final=done + len(block) == size).encode()
                # Files that were joined end to end have a mark where each began.
                recoded = recoded.replace(b"\n" + codecs.BOM_UTF8, b"\n")
        except UnicodeError:
            raise _mixed(path, name, encoding) from None
        done += len(block)
        if done == size:
            recoded = recoded.removesuffix(b"\x1a")  # The end-of-file mark of DOS programs.
        yield recoded.removeprefix(codecs.BOM_UTF8) if starts_line else recoded, done / size
        starts_line = recoded.endswith(b"\n")


def _mixed(path: Path, name: str, encoding: str) -> InputError:
    with path.open(encoding=encoding, errors="replace") as lines:
        line = next((number for number, line in enumerate(lines, 1) if "\ufffd" in line), 1)
    return InputError(
        f"{name}, line {line:,}: this line is not {encoding} text like the rest of the file. "
        "Type its special characters again, and save the file as CSV UTF-8."
    )
