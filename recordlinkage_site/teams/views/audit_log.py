"""The audit trail's page, and its download."""

from collections.abc import Iterator
from itertools import islice
from typing import Any
from uuid import UUID

import pyarrow as pa
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.http import UserRequest
from core.models import audit
from core.services import audit_log
from core.services.downloads import table_response
from core.views.paging import page_of, search_text

_PER_PAGE, _PER_BATCH = 50, 2000


def _asked_for(request: UserRequest) -> QuerySet[Any]:
    try:
        subject = UUID(request.GET["subject"]) if "subject" in request.GET else None
    except ValueError:
        raise Http404 from None
    action, text = search_text(request, "action"), search_text(request)
    return audit_log.events(request.user, action=action, subject=subject, text=text)


@require_safe
def page(request: UserRequest) -> HttpResponse:
    actions = audit_log.events(request.user).order_by("action").values_list("action", flat=True).distinct()
    events = page_of(request, _asked_for(request), _PER_PAGE)
    return render(
        request, "teams/audit.html", {"page": events, "q": search_text(request), "actions": actions}
    )


@require_safe
def download(request: UserRequest) -> StreamingHttpResponse:
    events = _asked_for(request)
    audit(request.user, "download", detail="the audit trail")
    return table_response(_batches(events), "audit.csv", bom=True)


def _batches(events: QuerySet[Any]) -> Iterator[pa.RecordBatch]:
    """The last one is empty, so that there is a header even without events."""
    schema, rest = pa.schema([(name, pa.large_string()) for name in audit_log.FIELDS]), events.iterator()
    while True:
        lines = [{name: str(v or "") for name, v in event.items()} for event in islice(rest, _PER_BATCH)]
        yield pa.RecordBatch.from_pylist(lines, schema)
        if not lines:
            return
