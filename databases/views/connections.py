"""The connections that a user may use, and an admin's pages for one."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_safe

from core.forms import shown_in_form
from core.http import UserRequest
from core.services.sharing import require_admin
from databases.forms import ConnectionForm
from databases.models import Connection
from databases.services import connections


@require_safe
def index(request: UserRequest) -> HttpResponse:
    usable = connections.usable_by(request.user).prefetch_related("teams")
    return render(request, "databases/connections.html", {"connections": usable})


@sensitive_post_parameters("password")
@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: UserRequest, pk: UUID | None = None) -> HttpResponse:
    require_admin(request.user)
    kind = Connection.Kind.SQLITE if request.GET.get("kind") == "sqlite" else Connection.Kind.POSTGRESQL
    connection = connections.get_for(request.user, pk) if pk else Connection(kind=kind)
    form = ConnectionForm(request.POST if request.method == "POST" else None, instance=connection)
    if form.is_valid():
        with shown_in_form(form):
            answers = form.cleaned_data
            connections.save(request.user, connection, answers.get("password", ""), answers["teams"])
            messages.success(request, f"{connection.name} works, and is saved.")
            return redirect("databases:connections")
    context = {"form": form, "connection": connection, "is_new": not pk}
    return render(request, "databases/connection.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: UserRequest, pk: UUID) -> HttpResponse:
    require_admin(request.user)
    connection = connections.get_for(request.user, pk)
    if request.method == "POST":
        connections.delete(request.user, connection)
        messages.success(request, f"Deleted {connection.name}.")
        return redirect("databases:connections")
    return render(request, "databases/delete.html", {"connection": connection})
