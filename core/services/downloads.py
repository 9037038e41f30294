"""Sending tables as a CSV, JSON or XLSX file. The caller checks the user's role, and audits."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from linkwright.tables.write import Batches, csv_chunks, json_chunks, xlsx_chunks
from linkwright.tables.xlsx import MEDIA_TYPE

FORMATS = {"csv": "text/csv; charset=utf-8", "json": "application/json", "xlsx": MEDIA_TYPE}


def table_response(rows: Batches, name: str, *, bom: bool) -> StreamingHttpResponse:
    """Return one table in the format that `name` ends in. Without a `bom`, Excel garbles a CSV's accents."""
    return tables_response({name.rpartition(".")[0]: lambda: rows}, name, bom=bom)


def tables_response(
    readers: Mapping[str, Callable[[], Batches]], name: str, *, bom: bool, opened: ExitStack | None = None
) -> StreamingHttpResponse:
    """Return tables in the format that `name` ends in. Only a workbook takes several.

    A workbook calls each reader twice. What is `opened` is closed once the file has been sent.
    """
    ending, read_first = name.rpartition(".")[2], next(iter(readers.values()))
    if ending == "xlsx":
        chunks = xlsx_chunks(readers)
    else:
        chunks = csv_chunks(read_first(), bom=bom) if ending == "csv" else json_chunks(read_first())
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(_closing(chunks, opened or ExitStack()), FORMATS[ending], headers=headers)


def _closing(chunks: Iterator[bytes], opened: ExitStack) -> Iterator[bytes]:
    with opened:
        yield from chunks
