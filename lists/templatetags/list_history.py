"""A list's revisions, changes and reasons in the user's words."""

from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone

from linkwright.core.wording import counted
from linkwright.evaluate.charts.evidence import effect_text

register = template.Library()
register.filter("effect_text", effect_text)

_TITLES = {
    "keep": "Made from a job",
    "load": "Loaded {source}",
    "put": "Put a row into {source}",
    "delete": "Deleted a row of {source}",
    "undo": "Undid the last load",
    "decide": "Decided which rows belong together",
    "edit": "Edited a value",
    "erase": "Erased a group on request",
    "refit": "Learned from the list again",
    "configure": "Changed the settings",
}
_COUNTS = {
    "added": ("row", "added"),
    "changed": ("row", "changed"),
    "deleted": ("row", "deleted"),
    "moved": ("row", "moved to another group"),
    "new_entities": ("new group", ""),
    "retired_entities": ("id", "retired"),
}
_CHANGES = {
    "added": "{source} {id} was added.",
    "changed": "{source} {id} was changed.",
    "deleted": "{source} {id} was deleted.",
    "moved": "{source} {id} moved from {previous_entity_id} to {entity_id}.",
    "retired": "{previous_entity_id} was retired, and leads to {entity_id}.",
    "edited": "A merged value was edited.",
    "erased": "A row was erased on request.",
}


@register.filter
def moment(text: str) -> datetime:
    return timezone.localtime(datetime.fromisoformat(text))


@register.filter
def revision_title(revision: Any) -> str:
    return _TITLES[revision.kind].format(source=revision.source)


@register.filter
def revision_counts(revision: Any) -> str:
    parts = [
        f"{counted(count, noun)} {verb}".strip()
        for name, (noun, verb) in _COUNTS.items()
        if (count := revision.counts.get(name))
    ]
    if revision.refitted and revision.number > 1 and revision.kind in ("load", "put"):
        parts.append("learned how to match again")
    return ", ".join(parts)


@register.filter
def change_words(change: Any) -> str:
    if change.kind == "retired" and not change.entity_id:
        return f"{change.previous_entity_id} was retired, as it had no rows left."
    return _CHANGES[change.kind].format_map(vars(change))
