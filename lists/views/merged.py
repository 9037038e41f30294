"""A list's merged rows, as a table that can be sorted and filtered."""

from django.http import HttpRequest

from core.views.subjects import Context
from core.views.tables import table_context
from lists.models import List
from lists.services.stores import store_of
from lists.views.frame import list_tab

MAX_RECORDS = 100_000  # A list keeps no merged rows, so each view of the page makes them all.


@list_tab("lists/merged.html")
def merged(request: HttpRequest, kept: List) -> Context:
    store, tab = store_of(kept), {"within": "lists:entities"}
    if store.info().records > MAX_RECORDS:
        return tab | {"max_records": MAX_RECORDS}
    return tab | table_context(request, store.table("merged"))
