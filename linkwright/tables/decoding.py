"""From a text file's bytes to UTF-8. chardet ranks the encodings, and Python's codecs decode."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from linkwright.errors import InputError

Chunks = Iterator[tuple[bytes, float]]  # Pieces of UTF-8, each with the share of the file read so far.

BLOCK_BYTES = 4 * 2**20
# A short Western list scores about as well in Windows-1250, where ñ is ń, so near ties go to the commoner
# encoding. A larger weight starts to misread Slovene and Mac files: see benchmarks/encoding_detection.py.
_PRIOR_WEIGHTS = {"Windows-1252": 1.07, "MacRoman": 1.05, "cp850": 1.05}
_MAX_WORDS_SHOWN = 5
# An accented letter of UTF-8 beside a plain one, or a word of another script. A line in a legacy encoding
# hardly ever has these bytes and is valid UTF-8 as well.
_UTF8_LETTERS = re.compile(
    rb"[A-Za-z][\xc3-\xc5][\x80-\xbf]|[\xc3-\xc5][\x80-\xbf][a-z]|\xe2\x80[\x90-\x9f]"
    rb"|([\xc2-\xdf][\x80-\xbf]){4}|([\xe0-\xef][\x80-\xbf]{2}){3}"
)


def detect_encoding(sample: bytes) -> str | None:
    """Return the likeliest encoding of these bytes, or None if they are not text."""
    import chardet

    ranked = chardet.detect_all(sample, max_bytes=len(sample), prefer_superset=True, ignore_threshold=True)
    best = max(ranked, key=lambda each: each["confidence"] * _PRIOR_WEIGHTS.get(str(each["encoding"]), 1))
    return best["encoding"]


def find_encoding(path: Path, name: str) -> tuple[str, tuple[str, ...]]:
    """Return the encoding of the file's first block that is more than ASCII, and a note if it is a guess."""
    blocks = _blocks(path, whole_lines=True)
    sample = next((block for block in blocks if not block.isascii() or b"\0" in block), None)
    if sample is None:
        return "utf-8", ()
    if b"\0" not in sample and not _is_utf8(sample) and _UTF8_LETTERS.search(sample):
        # Two exports were joined. Only the lines that are not UTF-8 tell the other's encoding.
        sample = b"".join(line for line in sample.splitlines(keepends=True) if not _is_utf8_line(line))
    encoding = detect_encoding(sample)
    if encoding is None:
        raise not_a_table(name)
    if sample.isascii() or encoding.lower().startswith("utf"):
        return encoding, ()
    words = _accented_words(sample.decode(encoding, errors="replace"))
    note = f"The encoding was guessed to be {encoding}, which gives {words}. If that is wrong, set another."
    return encoding, (note,)


def _is_utf8(data: bytes) -> bool:
    try:
        codecs.utf_8_decode(data)  # It allows a character that is cut in two at the end.
    except UnicodeDecodeError:
        return False
    return True


def _is_utf8_line(line: bytes) -> bool:
    return not line.isascii() and bool(_UTF8_LETTERS.search(line)) and _is_utf8(line)


def _accented_words(text: str) -> str:
    """Quote some words that between them show as many different characters outside ASCII as possible."""
    words = (found[0] for found in re.finditer(r'[^\t\r\n ,;|"]{1,30}', text) if not found[0].isascii())
    shown: list[str] = []
    seen = set(map(chr, range(128)))
    for word in islice(words, 1000):
        if not seen.issuperset(word):
            shown.append(word)
            seen.update(word)
    return ", ".join(map(repr, shown[:_MAX_WORDS_SHOWN]))


def check_encoding(encoding: str) -> None:
    """Refuse a name that is no text encoding, such as a misspelt one or `base64`."""
    try:
        "".encode(encoding)
        is_known = codecs.lookup(encoding).name not in ("idna", "punycode")
    except (LookupError, ValueError):
        is_known = False
    if not is_known:
        raise InputError(f"{encoding!r} is not an encoding. Use a name such as UTF-8 or Windows-1252.")


def not_a_table(name: str) -> InputError:
    return InputError(f"{name} is not a table in a format that can be read. Save it as CSV or XLSX.")


def _blocks(path: Path, *, whole_lines: bool) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES) + (file.readline(BLOCK_BYTES) if whole_lines else b""):
            yield block


def utf8_blocks(path: Path, name: str, encoding: str, *, is_guess: bool) -> Chunks:
    """Yield the file as UTF-8 with no byte order mark.

    Where a legacy encoding `is_guess`, lines of UTF-8 are read as such: exports are often joined end to end.
    """
    may_be_mixed = is_guess and not encoding.lower().startswith("utf")
    decoder = codecs.getincrementaldecoder(encoding)()
    size, done, starts_line = path.stat().st_size, 0, True
    for block in _blocks(path, whole_lines=may_be_mixed):
        try:
            if encoding == "utf-8" and block.isascii() and not decoder.getstate()[0]:
                recoded = block
            elif may_be_mixed and _UTF8_LETTERS.search(block):
                lines = block.replace(codecs.BOM_UTF8, b"").splitlines(keepends=True)
                recoded = b"".join(
                    line if _is_utf8_line(line) else decoder.decode(line).encode() for line in lines
                )
            else:
                recoded = decoder.decode(block, final=done + len(block) == size).encode()
                # Files that were joined end to end have a mark where each began.
                recoded = recoded.replace(b"\n" + codecs.BOM_UTF8, b"\n")
        except UnicodeError:
            raise _undecodable(path, name, encoding) from None
        done += len(block)
        if done == size:
            recoded = recoded.removesuffix(b"\x1a")  # The end-of-file mark of DOS programs.
        yield recoded.removeprefix(codecs.BOM_UTF8) if starts_line else recoded, done / size
        starts_line = recoded.endswith(b"\n")


def as_text_file(chunks: Chunks) -> TextIO:
    """Return the chunks as a file of text, in which every line ends with "\\n"."""
    return io.TextIOWrapper(io.BufferedReader(_ChunkStream(chunks)), "utf-8")


class _ChunkStream(io.RawIOBase):
    def __init__(self, chunks: Chunks) -> None:
        self._rest, self._later = io.BytesIO(), (io.BytesIO(chunk) for chunk, _ in chunks if chunk)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._rest.readinto(buffer):
            return count
        self._rest = next(self._later, self._rest)
        return self._rest.readinto(buffer)


def _undecodable(path: Path, name: str, encoding: str) -> InputError:
    line = 1
    # UTF-16 with no byte order mark fails at once, whatever `errors` is.
    with suppress(UnicodeError), path.open(encoding=encoding, errors="replace") as lines:
        line = next((number for number, text in enumerate(lines, 1) if "\ufffd" in text), 1)
    return InputError(
        f"{name}, line {line:,}: this line is not {encoding} text. Set another encoding, or "
        "type the line's special characters again and save the file as CSV UTF-8."
    )
