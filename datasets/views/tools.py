"""The pages that geocode a dataset, and encode it for linking without names."""

from contextlib import suppress

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.debug import sensitive_post_parameters

from core.forms import shown_in_form
from core.http import UserRequest
from core.models import Role
from core.views.problems import told_to_user
from core.views.subjects import Context
from datasets.forms.tools import EncodingForm, GeocodingForm
from datasets.models import Dataset
from datasets.services import derive, downloads, preview
from datasets.services.inference import likely_id
from datasets.services.store import usable_rows
from datasets.views.frame import rows_tab
from linkwright.clk.fields import field_values
from linkwright.errors import InputError
from linkwright.tables.table import name_key


@rows_tab("datasets/tools/index.html")
def tools(request: UserRequest, source: Dataset) -> Context:
    return {}


@rows_tab("datasets/tools/geocode.html", post=Role.VIEWER)
def geocode(request: UserRequest, source: Dataset) -> Context | HttpResponse:
    references = usable_rows(request.user).exclude(pk=source.pk).defer("profile", "reading")
    form = GeocodingForm(references, request.POST or None)
    if form.is_valid():
        with shown_in_form(form, "reference"):
            made = derive.geocode(request.user, "", source, form.cleaned_data["reference"])
            return redirect(made)
    return {"within": "datasets:tools", "form": form}


@rows_tab("")
def geocoded(request: UserRequest, dataset: Dataset) -> HttpResponseBase:
    with told_to_user(request):
        return downloads.geocoded_rows(request.user, dataset, bom=True)
    return redirect(dataset)


@sensitive_post_parameters("secret")
@rows_tab("datasets/tools/encode.html", post=Role.VIEWER)
def encode(request: UserRequest, source: Dataset) -> Context | HttpResponseBase:
    found = []
    # A column such as "NHS no" may serve a job as its id, but must not be sent out unasked.
    likely = likely_id(source)
    id_column = likely if likely and name_key(likely) == "id" else None
    with suppress(InputError):
        found = [field.name for field in field_values(preview.sample(source), id_column, ())]
    form = EncodingForm(source, found, id_column, request.POST or None)
    if form.is_valid():
        answers = form.cleaned_data
        with shown_in_form(form):
            return downloads.encoded_file(
                request.user, source, answers["secret"], answers["id_column"] or None, form.chosen_fields()
            )
    return {"within": "datasets:tools", "form": form, "max_rows": downloads.MAX_ENCODED_ROWS}
