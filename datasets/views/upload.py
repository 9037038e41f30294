"""Receiving a file from `parts/upload.html`."""

from collections.abc import Callable

from django.contrib import messages
from django.forms import ModelChoiceField, ValidationError
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from core.http import UserRequest
from core.models import Role
from datasets.models import Dataset
from datasets.services import store
from linkwright.errors import InputError


@require_POST
def upload(request: UserRequest) -> HttpResponse:
    kind = Dataset.Kind.TRUTH if request.POST.get("kind") == Dataset.Kind.TRUTH else Dataset.Kind.ROWS
    return receive(request, kind, lambda dataset: reverse("datasets:detail", args=[dataset.pk]))


def receive(request: UserRequest, kind: str, then: Callable[[Dataset], str]) -> HttpResponse:
    """Store the file, and send the browser to the address that `then` gives for the new dataset."""
    by_script = not request.accepts("text/html")
    try:
        if "file" not in request.FILES:
            raise InputError("Choose a file to upload.")
        address = then(store.add(request.user, request.FILES.getlist("file")[0], kind=kind))
    except InputError as error:
        if by_script:
            return JsonResponse({"error": str(error)}, status=400)
        messages.error(request, str(error))
        return redirect("datasets:list")
    return JsonResponse({"next": address}) if by_script else redirect(address)


def asked_for(request: UserRequest, kind: str = Dataset.Kind.ROWS) -> Dataset | None:
    """The dataset of this kind in `?dataset=`, if the user may see it. It may still be being read."""
    try:
        visible = Dataset.for_user(request.user, Role.VIEWER).filter(kind=kind)
        return ModelChoiceField(visible).clean(request.GET.get("dataset"))
    except ValidationError:
        return None
