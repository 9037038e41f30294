"""A list's name, and how it links and merges."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from core.http import UserRequest
from core.models import Role
from core.services import subjects
from core.views.problems import told_to_user
from core.views.subjects import Context, action
from lists.forms.settings import LinkingForm, MergingForm
from lists.models import List
from lists.services import commands
from lists.services.stores import store_of
from lists.views.frame import list_tab


@list_tab("lists/settings.html", post=Role.EDITOR)
def settings(request: UserRequest, kept: List) -> Context | HttpResponse:
    store = store_of(kept)
    first = store.entities(limit=1)
    if not first:
        return {}
    sent = request.POST.get("form")
    columns = [value.column for value in store.entity(first[0][0].entity_id).values]
    sources = [source.name for source in store.info().sources]
    linking = LinkingForm(store.spec, request.POST if sent == "linking" else None)
    merging = MergingForm(store.spec, columns, sources, request.POST if sent == "merging" else None)
    form = linking if linking.is_bound else merging
    if form.is_valid():
        if not form.has_changed():
            messages.info(request, "Those are the settings that the list has already.")
            return redirect(request.path)
        with told_to_user(request):
            made = commands.configure(request.user, kept, form.changes())
            return redirect("lists:operation", kept.pk, made.pk)
    return {"linking": linking, "merging": merging}


@action(List, Role.EDITOR, then="lists:settings")
def rename(request: UserRequest, kept: List) -> None:
    subjects.rename(request.user, kept, request.POST.get("name", ""))


@action(List, Role.EDITOR, then="lists:settings")
def refit(request: UserRequest, kept: List) -> HttpResponse:
    return redirect("lists:operation", kept.pk, commands.refit(request.user, kept).pk)
