"""From a text file's bytes to UTF-8."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from linkwright.errors import InputError

BLOCK_BYTES = 4 * 2**20
# A short Western list scores about as well in Windows-1250, where ñ is ń, so near ties go to the commoner
# encoding. A larger weight starts to misread Slovene and Mac files: see benchmarks/encoding_detection.py.
_PRIOR_WEIGHTS = {"Windows-1252": 1.07}
_MAX_WORDS_SHOWN = 5


def detect_encoding(sample: bytes) -> str | None:
    """The likeliest encoding of these bytes, or None if they are not text."""
    import chardet

    candidates = chardet.detect_all(
        sample, max_bytes=len(sample), prefer_superset=True, ignore_threshold=True
    )
    best = max(candidates, key=lambda each: each["confidence"] * _PRIOR_WEIGHTS.get(str(each["encoding"]), 1))
    return best["encoding"]


def find_encoding(path: Path, name: str) -> tuple[str, tuple[str, ...]]:
    """The encoding of the file's first block that is more than ASCII, and a note if that is a guess."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), None)
    if sample is None:
        return "utf-8", ()
    encoding = detect_encoding(sample)
    if encoding is None:
        raise not_a_table(name)
    if sample.isascii() or encoding.lower().startswith("utf"):
        return encoding, ()
    words = _accented_words(sample.decode(encoding, errors="replace"))
    note = f"The encoding was guessed to be {encoding}, which gives {words}. If that is wrong, set another."
    return encoding, (note,)


def _accented_words(text: str) -> str:
    """Some words that between them show as many different characters outside ASCII as possible."""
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
    line = 1
    # UTF-16 with no byte order mark fails at once, whatever `errors` is.
    with suppress(UnicodeError), path.open(encoding=encoding, errors="replace") as lines:
        line = next((number for number, text in enumerate(lines, 1) if "\ufffd" in text), 1)
    return InputError(
        f"{name}, line {line:,}: this line is not {encoding} text. Set another encoding, or "
        "type the line's special characters again and save the file as CSV UTF-8."
    )
