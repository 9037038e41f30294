"""The part of a list's first page that is about databases."""

from typing import Any

from django import template

from databases.services import connections, writing
from lists.models import List

register = template.Library()


@register.inclusion_tag("databases/of_list.html", takes_context=True)
def databases_of(context: template.Context, kept: List) -> dict[str, Any]:
    usable = connections.usable_by(context["request"].user)
    return {
        **{name: context.get(name) for name in ("kept", "may_edit", "working", "request", "csrf_token")},
        "sources": kept.database_sources.select_related("connection"),
        "target": writing.of(kept),
        "may_read": context["may_edit"] and usable.exists(),
        "may_write": context["may_edit"] and usable.filter(allows_writing=True).exists(),
    }
