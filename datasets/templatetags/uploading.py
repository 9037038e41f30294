"""The form that uploads a file."""

from typing import Any

from django import template

from linkwright.tables.limits import MAX_FILE_BYTES

register = template.Library()


@register.inclusion_tag("parts/upload.html")
def upload_form(action: str, *, ask_kind: bool = False) -> dict[str, Any]:
    """One to a page. `action` answers through `datasets.views.upload.receive`."""
    limit = f"{MAX_FILE_BYTES // 10**9} GB"
    return {"action": action, "ask_kind": ask_kind, "most_bytes": MAX_FILE_BYTES, "limit": limit}
