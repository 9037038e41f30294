"""Recognising files that are not tables, so that none is read line by line as if it were one."""

import re
from collections import Counter

from linkwright.errors import InputError
from linkwright.tables.header import names_columns
from linkwright.tables.header_words import is_label

_VIA_SPREADSHEET = "Open it in a spreadsheet and save it as XLSX or CSV."
_EXPORT = "Export it as CSV from the program that made it."
_UNPACK = "Unpack it first."

# Each has a pattern for the file's start, what the file is, and what to do.
_BINARY = [
    (rb"[\x03\x04\x30\x31\x83\x8b\xf5].[\x01-\x0c][\x01-\x1f].{8}\0\0", "a dBase file", _VIA_SPREADSHEET),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT + " The command line reads sqlite:///FILE#TABLE."),
    (rb".{4}Standard (Jet|ACE) DB", "an Access database", _EXPORT),
    (rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]", "an archive that isn't zip or gzip", _UNPACK),
    (rb"%PDF-|\{\\rtf", "a document", _EXPORT),
]
_TEXT = [
    (r"<\?xml(?![^\0]*?<html)", "XML", _VIA_SPREADSHEET),
    (r"(<[^<]*+){0,200}?<(!doctype html|html|table)\b|MIME-Version:", "a web page (HTML)", _VIA_SPREADSHEET),
    (r"<!--|<(\w++)[^<>]*+>\s*+<\w", "XML", _VIA_SPREADSHEET),
    (r"(.*+\n){0,5}?(TY  - |PMID- |%0 \w|@\w++\{.*,\s*\n|PT [JBS]\r?\n)", "a file of citations", _EXPORT),
    (r"BEGIN:VCALENDAR", "a calendar", _EXPORT),
    (r"0 HEAD\r?\n", "a GEDCOM family tree", _EXPORT),
    (r"(version: 1\s++)?dn::? \w++=", "an LDIF directory", _EXPORT),
    (r'([^"\n]*+\n){0,60}?(CREATE TABLE|INSERT INTO) \S{1,99} ?(\(|VALUES|NOT)', "an SQL script", _EXPORT),
    (r"(---\s++)?(\w++:\s++)?- \w++: .*+\n +\w++: ", "YAML", _EXPORT),
    (r"ID;P\w", "a SYLK spreadsheet", _VIA_SPREADSHEET),
]
_FIELD = re.compile(r"\s*+([^\W\d][\w .-]{0,30}?) ?(: | ?=| - )")
_MAX_CHARACTERS_SEEN = 20_000


def _refusal(name: str, what: str, cure: str) -> InputError:
    return InputError(f"{name} is {what}, and not a table that can be read. {cure}")


def check_binary(start: bytes, name: str) -> None:
    for pattern, what, cure in _BINARY:
        if re.match(pattern, start, re.DOTALL):
            raise _refusal(name, what, cure)


def check_text(start: bytes, name: str) -> None:
    """Refuse text, given as UTF-8, that begins as another format does."""
    text = start[:_MAX_CHARACTERS_SEEN].decode(errors="ignore").lstrip()
    for pattern, what, cure in _TEXT:
        if re.match(pattern, text, re.IGNORECASE if text.startswith("<") else 0):
            raise _refusal(name, what, cure)


def check_one_column(lines: list[str], name: str) -> None:
    """Refuse lines that no usual separator splits, if they clearly hold more than one value each."""
    lines = [line[:1000].rstrip() for line in lines]
    if len(lines) < 3:
        return
    if _is_fixed_width(lines):
        raise _refusal(name, "text in fixed-width columns", _VIA_SPREADSHEET)
    fields = Counter(found[1] for line in lines if (found := _FIELD.match(line)))
    repeated_labels = [field for field, count in fields.items() if count > 1 and is_label(field)]
    if len(repeated_labels) >= 2 and fields.total() >= 0.8 * len(lines):
        raise _refusal(name, "text with one field to a line", _EXPORT)
    if is_label(lines[0]) and len(lines[0].split()) < 4 and re.fullmatch(r"[\w ]+", lines[0]):
        return
    for sign in sorted({sign for sign in lines[0] if not sign.isalnum() and sign != "_"}):
        splits_all = all(line.count(sign) >= lines[0].count(sign) for line in lines)
        if splits_all and names_columns([part for part in lines[0].split(sign) if part]):
            raise _refusal(name, f"text separated by {sign!r}", "Save it with commas or tabs between cells.")


def _is_fixed_width(lines: list[str]) -> bool:
    """Whether most lines have a value that starts at one same place, after a run of spaces."""
    starts = Counter(gap.end() for line in lines for gap in re.finditer(r"(?<=\S) {2,}", line))
    return max(starts.values(), default=0) >= max(3, 0.7 * len(lines))
