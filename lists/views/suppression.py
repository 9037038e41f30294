"""Choosing who is left out of a list's mailing file."""

from django.http import HttpResponse
from django.shortcuts import redirect

from core.http import UserRequest
from core.models import Role
from core.views.problems import told_to_user
from core.views.subjects import Context
from lists.models import List
from lists.services import suppression
from lists.views.frame import list_tab
from lists.views.loading import file_choice


@list_tab("lists/suppression.html", post=Role.EDITOR)
def page(request: UserRequest, kept: List) -> Context | HttpResponse:
    context, chosen = file_choice(request), suppression.datasets_of(kept)
    if request.method == "POST":
        if removed := request.POST.get("remove"):
            chosen = [each for each in chosen if (str(each.pk) if each else "deleted") != removed]
        elif context["dataset"]:
            chosen = [*chosen, context["dataset"]]
        with told_to_user(request):
            suppression.set_datasets(request.user, kept, chosen)
        return redirect("lists:suppression", kept.pk)
    return context | {"within": "lists:downloads", "chosen": chosen}
