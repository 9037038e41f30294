"""The names under which a browser saves downloads."""

import re

from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header

from core.models import Owned

MAX_TITLE_BYTES = 120  # Of the 255 that a file's name may have.
_NOT_IN_FILE_NAMES = '/\\:*?"<>|'
_TABLE_ENDING = re.compile(r"\.(csv|tsv|txt|xlsx?|json|parquet)\b", re.IGNORECASE)


def saved_name(subject: Owned, name: str) -> str:
    """What a browser calls the file: its subject's name, as any file system takes it, then its own."""
    title = _TABLE_ENDING.sub("", subject.name)  # A job is often named after its file.
    allowed = "".join(c if c.isprintable() and c not in _NOT_IN_FILE_NAMES else " " for c in title)
    short = " ".join(allowed.split()).encode()[:MAX_TITLE_BYTES].decode(errors="ignore").strip(" .-")
    return f"{short} - {name}" if short else name


def named_after(subject: Owned, name: str, response: HttpResponseBase) -> HttpResponseBase:
    response["Content-Disposition"] = str(content_disposition_header(True, saved_name(subject, name)))
    return response
