"""Looking one record or a whole file up in a list, which adds nothing to it."""

from django.http import HttpResponse
from django.shortcuts import redirect

from core.http import UserRequest
from core.models import Role
from core.views.problems import told_to_user
from core.views.subjects import Context
from datasets.services.inference import likely_id
from linkwright.errors import InputError
from lists.models import List, Operation
from lists.services import commands
from lists.services.stores import store_of
from lists.views.frame import list_tab
from lists.views.loading import file_choice
from lists.views.rows import lines_of


@list_tab("lists/match.html", post=Role.VIEWER)
def match(request: UserRequest, kept: List) -> Context:
    """The form is posted, so that a person's details stay out of addresses and logs."""
    store = store_of(kept)
    typed = {
        name: request.POST.get(f"field-{number}", "").replace("\0", "").strip()
        for number, name in enumerate(store.info().fields)
    }
    context: Context = {"typed": typed.items()}
    if request.method == "POST":
        try:
            found = store.match({name: text for name, text in typed.items() if text})
        except InputError as error:
            return context | {"problem": str(error)}
        lines = lines_of([each.record for each in found], list(typed), typed)
        matches = [
            (each, [(name, cell) for name, cell in zip(typed, line.cells, strict=True) if cell])
            for each, line in zip(found, lines, strict=True)
        ]
        context |= {"matches": matches, "is_answered": True}
    return context


@list_tab("lists/match_file.html", post=Role.VIEWER)
def match_file(request: UserRequest, kept: List) -> Context | HttpResponse:
    context = file_choice(request)
    if request.method == "POST" and (dataset := context["dataset"]):
        with told_to_user(request):
            id_column = likely_id(dataset) if dataset.is_ready else None
            made = commands.match_file(request.user, kept, dataset, id_column)
            return redirect("lists:operation", kept.pk, made.pk)
    matched = commands.operations_for(request.user, kept).filter(kind=Operation.Kind.MATCH)
    return context | {"within": "lists:match", "earlier": matched.exclude(result_file="")[:10]}
