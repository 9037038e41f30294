"""Searching for a person, choosing their records, and the export, the erasure and its receipt."""

from itertools import groupby
from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from core.http import UserRequest
from core.models import Role
from core.services.downloads import table_response
from core.views.paging import page_of
from core.views.problems import told_to_user
from core.views.subjects import action, subject_view
from privacy.models import PersonRequest
from privacy.services import exporting, receipts, requests
from privacy.services.findings import Held, Visible

MAX_PEOPLE_SHOWN = 50


@require_http_methods(["GET", "HEAD", "POST"])
def start(request: UserRequest) -> HttpResponse:
    """The words are posted, so that they stay out of addresses, the browser's history and proxies' logs."""
    if request.method == "POST":
        with told_to_user(request):
            return redirect(
                "privacy:request", requests.search(request.user, request.POST.get("words", "")).pk
            )
        return redirect("privacy:start")
    earlier = PersonRequest.for_user(request.user, Role.OWNER).exclude(chosen=[], receipt={})
    return render(request, "privacy/start.html", {"page": page_of(request, earlier.defer("findings"))})


@subject_view(PersonRequest, get=Role.OWNER)
def detail(request: UserRequest, asked: PersonRequest) -> HttpResponse:
    context: dict[str, Any] = {"asked": asked}
    context |= {name: receipts.named(request.user, lines) for name, lines in asked.receipt.items()}
    if asked.status == PersonRequest.Status.FOUND:
        held = requests.found(request.user, asked)
        people = [list(own) for _, own in groupby(held, lambda each: each.finding.person)]
        datasets = Visible(request.user).datasets
        context |= {
            "people": people[:MAX_PEOPLE_SHOWN],
            "more": max(len(people) - MAX_PEOPLE_SHOWN, 0),
            "unsearched": [
                each | {"name": datasets[each["subject"]].name}
                for each in asked.unsearched
                if each["subject"] in datasets
            ],
        }
    return render(request, "privacy/request.html", context)


def _numbers(request: UserRequest) -> list[int]:
    ticked = (request.POST if request.method == "POST" else request.GET).getlist("record")
    return [int(each) for each in ticked if each.isdecimal() and len(each) < 10]


@subject_view(PersonRequest, get=Role.OWNER)
def export(request: UserRequest, asked: PersonRequest) -> HttpResponseBase:
    with told_to_user(request):
        table = exporting.as_table(exporting.export(request.user, asked, _numbers(request)))
        return table_response(table, "what-is-held.csv", bom=True)
    return redirect("privacy:request", asked.pk)


@subject_view(PersonRequest, get=Role.OWNER, post=Role.OWNER)
def erase(request: UserRequest, asked: PersonRequest) -> HttpResponse:
    with told_to_user(request):
        if request.method == "POST":
            requests.erase(request.user, asked, _numbers(request))
        elif asked.status == PersonRequest.Status.FOUND:
            return _confirmation(request, asked, requests.chosen(request.user, asked, _numbers(request)))
    return redirect("privacy:request", asked.pk)


def _confirmation(request: UserRequest, asked: PersonRequest, held: list[Held]) -> HttpResponse:
    context = {
        "asked": asked,
        "held": held,
        "erasable": sum(each.may_erase for each in held),
        "people": len({each.finding.person for each in held}),
    }
    return render(request, "privacy/erase.html", context)


@action(PersonRequest, Role.OWNER, then="privacy:request")
def try_again(request: UserRequest, asked: PersonRequest) -> None:
    requests.try_again(request.user, asked)
