"""From a text file's bytes to UTF-8."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from linkwright.errors import InputError

BLOCK_BYTES = 4 * 2**20
_TELLING_LINES = 2_000
# What other encodings look like when read as Windows-1252: runs of accents, stray symbols and control
# characters, and the letters that stand in for Czech, Polish and Turkish ones.
_NOT_WESTERN = re.compile(
    r"[^\t-\r -~À-ÏÑ-ÖØ-Üß-ïñ-öø-ü‘’“”–—…€£°ºª®™©´\xa0]|[À-ü]{3}|[a-z][À-Ü]|ø[eií]|[a-z]ì[a-z]|\bÈ[a-z]"
)


def find_encoding(path: Path, name: str) -> str:
    """The encoding of the first stretch of the file that is more than ASCII."""
    with path.open("rb") as file:
        while sample := file.read(BLOCK_BYTES):
            if not sample.isascii() or (file.tell() == len(sample) and b"\0" in sample[:1000]):
                sample += file.readline(BLOCK_BYTES)
                break
        else:
            return "utf-8"
    # UTF-16 is full of NUL bytes. A stray one in other text would make chardet call it binary.
    wide = sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or sample.count(0) * 20 >= len(
        sample
    )
    if not wide:
        # Lines of plain ASCII say nothing of the encoding, and would be nearly all of chardet's work.
        lines = list(islice((line for line in sample.splitlines() if not line.isascii()), _TELLING_LINES))
        # Lines in another encoding must not garble those in UTF-8. The first is named when it is read.
        if sum("\ufffd" in line.decode(errors="replace") for line in lines) <= 0.75 * len(lines):
            return "utf-8"
        sample = b"\n".join(lines).replace(b"\0", b"")
        # A José or two among English names is too little for chardet, which often answers Big5 or Maltese.
        if len(_NOT_WESTERN.findall(sample.decode("cp1252", "replace"))) * 50 <= len(lines):
            return "Windows-1252"
    import chardet

    encoding = chardet.detect(sample, max_bytes=len(sample), prefer_superset=True)["encoding"]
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
    size, done = path.stat().st_size, 0
    for block in _blocks(path):
        try:
            if encoding == "utf-8" and block.isascii() and not decoder.getstate()[0]:
                recoded = block
            else:
                recoded = decoder.decode(block, final=done + len(block) == size).encode()
        except UnicodeError:
            raise _mixed(path, name, encoding) from None
        done += len(block)
        if done == size:
            recoded = recoded.removesuffix(b"\x1a")  # The end-of-file mark of DOS programs.
        yield recoded.removeprefix(codecs.BOM_UTF8) if done == len(block) else recoded, done / size


def _mixed(path: Path, name: str, encoding: str) -> InputError:
    with path.open(encoding=encoding, errors="replace") as lines:
        line = next((number for number, line in enumerate(lines, 1) if "\ufffd" in line), 1)
    return InputError(
        f"{name}, line {line:,}: this line is not {encoding} text like the rest of the file. "
        "Type its special characters again, and save the file as CSV UTF-8."
    )
