"""Receiving a file from `parts/upload.html`."""

from collections.abc import Callable

from django.contrib import messages
from django.core.files import File
from django.forms import ModelChoiceField, ValidationError
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.defaultfilters import date
from django.utils.timezone import localtime
from django.views.decorators.http import require_POST

from core.http import UserRequest
from core.models import Role
from datasets.models import Dataset
from datasets.services import store
from datasets.services.rereading import is_in_use
from linkwright.errors import InputError


@require_POST
def upload(request: UserRequest) -> HttpResponse:
    kind = Dataset.Kind.TRUTH if request.POST.get("kind") == Dataset.Kind.TRUTH else Dataset.Kind.ROWS
    return receive(request, kind, Dataset.get_absolute_url)


def receive(request: UserRequest, kind: str, then: Callable[[Dataset], str]) -> HttpResponse:
    """Store the file, and send the browser to the address that `then` gives for the new dataset."""
    by_script = not request.accepts("text/html")
    try:
        if "file" not in request.FILES:
            raise InputError("Choose a file to upload.")
        address = then(_dataset_of(request, request.FILES.getlist("file")[0], kind))
    except InputError as error:
        if by_script:
            return JsonResponse({"error": str(error)}, status=400)
        messages.error(request, str(error))
        return redirect("datasets:list")
    return JsonResponse({"next": address}) if by_script else redirect(address)


def _dataset_of(request: UserRequest, file: File, kind: str) -> Dataset:
    """Store the file, unless the user has already. Either way, they are told of an earlier upload."""
    if (earlier := store.earlier_upload(request.user, file, kind)) is None:
        return store.add(request.user, file, kind=kind)
    when = date(localtime(earlier.created), "j M Y, H:i T")
    told = f"You uploaded the same file on {when}, as {earlier.name}."
    # A second copy is the way to use another sheet, or to read a file in another way as well.
    has_choices = earlier.sheets or earlier.encoding or (earlier.header, earlier.header_row) != (None, None)
    if earlier.file_name == file.name and not (has_choices or is_in_use(request.user, earlier)):
        store.record_upload_again(request.user, earlier)
        messages.info(request, f"{told} That one is shown here, and no copy was stored.")
        return earlier
    copy = store.add(request.user, file, kind=kind)
    messages.warning(request, f"{told} This is a second copy of it.")
    return copy


def asked_for(request: UserRequest, kind: str = Dataset.Kind.ROWS) -> Dataset | None:
    """The dataset of this kind in `?dataset=`, if the user may see it. It may still be being read."""
    try:
        visible = Dataset.for_user(request.user, Role.VIEWER).filter(kind=kind)
        return ModelChoiceField(visible).clean(request.GET.get("dataset"))
    except ValidationError:
        return None
