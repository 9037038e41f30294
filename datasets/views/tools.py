"""The pages that geocode a dataset, and encode it for linking without names."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_safe

from core.models import Role
from core.views.problems import told_to_user
from datasets.forms.tools import EncodingForm, GeocodingForm
from datasets.models import Dataset
from datasets.services import derive, downloads, preview
from datasets.services.inference import likely_id
from datasets.services.store import source_for, usable_rows
from linkwright.clk.fields import field_values
from linkwright.errors import InputError
from linkwright.tables.table import name_key


@require_safe
def tools(request: HttpRequest, pk: UUID) -> HttpResponse:
    return _page(request, "tools", source_for(request.user, pk))


@require_http_methods(["GET", "POST"])
def geocode(request: HttpRequest, pk: UUID) -> HttpResponse:
    source = source_for(request.user, pk)
    references = usable_rows(request.user).exclude(pk=pk).defer("profile", "reading")
    form = GeocodingForm(references, request.POST or None)
    if form.is_valid():
        try:
            made = derive.geocode(request.user, "", source, form.cleaned_data["reference"])
        except InputError as error:
            form.add_error("reference", str(error))
        else:
            return redirect("datasets:detail", made.pk)
    return _page(request, "geocode", source, form=form)


@require_safe
def geocoded(request: HttpRequest, pk: UUID) -> HttpResponseBase:
    dataset = source_for(request.user, pk)
    with told_to_user(request):
        return downloads.geocoded_rows(request.user, dataset, bom=True)
    return redirect("datasets:detail", pk)


@sensitive_post_parameters("secret")
@require_http_methods(["GET", "POST"])
def encode(request: HttpRequest, pk: UUID) -> HttpResponseBase:
    source, found = source_for(request.user, pk), []
    # A column such as "NHS no" may serve a job as its id, but must not be sent out unasked.
    id_column = next((name for name in [likely_id(source)] if name and name_key(name) == "id"), None)
    with suppress(InputError):
        found = [field.name for field in field_values(preview.sample(source), id_column, ())]
    form = EncodingForm(source, found, id_column, request.POST or None)
    if form.is_valid():
        answers = form.cleaned_data
        try:
            return downloads.encoded_file(
                request.user, source, answers["secret"], answers["id_column"] or None, form.chosen_fields()
            )
        except InputError as error:
            form.add_error(None, str(error))
    return _page(request, "encode", source, form=form, max_rows=downloads.MAX_ENCODED_ROWS)


def _page(request: HttpRequest, name: str, dataset: Dataset, **context: Any) -> HttpResponse:
    context |= {"dataset": dataset, "may_edit": dataset.allows(request.user, Role.EDITOR)}
    return render(request, f"datasets/making/{name}.html", context | {"within": "making:tools"})
