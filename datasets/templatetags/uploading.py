"""The forms that upload a file, and that have it read again."""

from typing import Any

from django import template

from core.models import Role
from datasets.models import Dataset
from datasets.services.rereading import ENCODINGS
from linkwright.tables.limits import MAX_FILE_BYTES, MAX_HEADER_ROW

register = template.Library()
_WITH_HEADER_ROW = ("CSV", "TSV", "XLSX", "XLS", "ODS")


@register.simple_tag(takes_context=True)
def reading_choices(context: template.Context, dataset: Dataset) -> dict[str, Any] | None:
    """The settings that suit the file's format, or None if it has none or the user may not change them."""
    if not dataset.has_upload or not dataset.allows(context["request"].user, Role.EDITOR):
        return None
    has_failed = dataset.status == Dataset.Status.FAILED  # Then its format is not known.
    has_encoding = has_failed or bool(dataset.reading.get("encoding"))
    has_header_row = has_failed or dataset.reading.get("format") in _WITH_HEADER_ROW
    if not (has_encoding or has_header_row):
        return None
    encodings = dict(ENCODINGS)
    if dataset.encoding:
        encodings.setdefault(dataset.encoding, "Other")
    header_row = dataset.header_row
    if dataset.header is not None:
        header_row = dataset.reading.get("header_line") or 0
    return {
        "encodings": encodings.items() if has_encoding else (),
        "has_header_row": has_header_row,
        "header_row": header_row,
        "max_header_row": MAX_HEADER_ROW,
    }


@register.inclusion_tag("parts/upload.html")
def upload_form(action: str, *, ask_kind: bool = False) -> dict[str, Any]:
    """One to a page. `action` answers through `datasets.views.upload.receive`."""
    limit = f"{MAX_FILE_BYTES // 10**9} GB"
    return {"action": action, "ask_kind": ask_kind, "max_bytes": MAX_FILE_BYTES, "limit": limit}
