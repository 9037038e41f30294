"""Reading the data files of SPSS, Stata and SAS."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from linkwright.errors import InputError
from linkwright.tables import limits
from linkwright.tables.cells import TEXT
from linkwright.tables.header import column_names
from linkwright.tables.isolation import ParserFailed, run_parser
from linkwright.tables.reader import Block, Choices, OpenTable, Reading

_SIGNATURES = {
    "SPSS": rb"\$FL[23]@",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
}
_FAULTS = {
    "damaged": "is a damaged {kind} file. Export it again.",
    "encoding": "holds text in an encoding that the file doesn't name. Set one, such as Windows-1252.",
    "huge": "is damaged, or expands past the limit for a {kind} file. Export it as CSV.",
}


def statistics_format(start: bytes) -> str | None:
    """Which program's file begins with these bytes."""
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, start)), None)


def open_statistics(path: Path, name: str, kind: str, choices: Choices) -> OpenTable:
    """Open a statistics file. Codes are read as their labels, and missing values as empty cells."""
    messages = _messages(path, name, kind, choices.encoding or "")
    about = next(messages)
    limits.check_columns(name, len(about["names"]))
    names, notes = column_names(about["names"])

    def blocks() -> Iterator[Block]:
        rows = 0
        for message in messages:
            rows += len(message["columns"][0])
            yield Block([pa.array(cells, TEXT) for cells in message["columns"]], rows / about["height"])

    return OpenTable(Reading(kind, about["encoding"], columns=names, notes=tuple(notes)), blocks())


def _messages(path: Path, name: str, kind: str, encoding: str) -> Iterator[dict[str, Any]]:
    allowance = limits.parser_allowance(path.stat().st_size)
    try:
        yield from run_parser("linkwright.tables.statistics_process", allowance, str(path), kind, encoding)
    except ParserFailed as failure:
        raise InputError(f"{name} {_FAULTS[str(failure)].format(kind=kind)}") from None
