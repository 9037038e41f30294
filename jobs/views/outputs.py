"""The pages of a job's extra tables, its suppression lists and its hand edits."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from core.http import UserRequest
from core.models import Role
from core.views.paging import chosen
from core.views.problems import told_to_user
from core.views.subjects import Context, action, subject_view
from core.views.tables import table_context
from datasets.models import Dataset
from datasets.views.upload import asked_for, receive
from jobs.forms.outputs import MergedRowForm, SurvivorForm
from jobs.models import Job
from jobs.results.erased import Erased
from jobs.results.files import open_result
from jobs.results.lines import entity_of, line_count, take_lines
from jobs.services import outputs
from jobs.services.setup import Setup
from jobs.views.downloads import table_facts
from jobs.views.frame import result_tab
from jobs.wizard.inputs import NewRows

_MAILING_TABLES = {"mailing": "Letters", "not_mailed": "Left out", "households": "Each row’s household"}


@result_tab("jobs/outputs/mailing.html", post=Role.EDITOR)
def mailing(request: UserRequest, job: Job) -> Context | HttpResponse:
    if request.method == "POST":
        return _ask_for(request, job, "households", "mailing")
    if "mailing" not in job.summary["tables"]:
        return _offer(job, "mailing")
    choices = {each: label for each, label in _MAILING_TABLES.items() if each in job.summary["tables"]}
    return _table(request, job, chosen(request, "table", choices)) | {"choices": choices}


@result_tab("jobs/outputs/related.html", post=Role.EDITOR)
def related(request: UserRequest, job: Job) -> Context | HttpResponse:
    if request.method == "POST":
        return _ask_for(request, job, "related")
    return _table(request, job, "related") if "related" in job.summary["tables"] else _offer(job, "related")


@result_tab("jobs/outputs/merge_plan.html", post=Role.EDITOR)
def merge_plan(request: UserRequest, job: Job) -> Context | HttpResponse:
    form = SurvivorForm(job, request.POST if request.method == "POST" else None)
    if form.is_valid():
        return _ask_for(request, job, "merge_plan", **form.cleaned_data)
    made = _table(request, job, "merge_plan") if "merge_plan" in job.summary["tables"] else {}
    has_ids = all(job.resolved_spec.id_of(source) for source in range(len(job.sources)))
    return made | {"form": form, "has_ids": has_ids}


@action(Job, Role.EDITOR, then="jobs:downloads")
def originals(request: UserRequest, job: Job) -> None:
    outputs.ask_for(request.user, job, ["originals"])


@result_tab("jobs/outputs/suppression.html", post=Role.EDITOR)
def suppression(request: UserRequest, job: Job) -> Context | HttpResponse:
    lists, dataset = list(job.suppression_lists.order_by("created")), asked_for(request)
    if removed := request.POST.get("remove"):
        with told_to_user(request):
            outputs.set_suppression(request.user, job, [each for each in lists if str(each.pk) != removed])
        return redirect("jobs:suppression", job.pk)
    form = NewRows(request.user, Setup(), request.POST or None, previewed=dataset)
    if form.is_valid():
        with told_to_user(request):
            outputs.suppress_too(request.user, job, form.cleaned_data["dataset"])
            return redirect("jobs:suppression", job.pk)
    made = _table(request, job, "suppressed") if "suppressed" in job.summary["tables"] else {}
    return made | {"lists": lists, "form": form, "dataset": dataset}


@subject_view(Job, get=None, post=Role.EDITOR)
def upload(request: UserRequest, job: Job) -> HttpResponse:
    address = reverse("jobs:suppression", args=[job.pk])
    return receive(request, Dataset.Kind.ROWS, lambda dataset: f"{address}?dataset={dataset.pk}")


@result_tab("jobs/outputs/edit.html", post=Role.EDITOR)
def edit(request: UserRequest, job: Job, one: int) -> Context | HttpResponse:
    """The address names an input row, since a decision may number the merged rows afresh."""
    number = entity_of(job, one)
    [merged] = take_lines(job, "merged", [number])
    cells = {column: merged[column] for column in job.summary["merge_rules"]}
    form = MergedRowForm(cells, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with told_to_user(request):
            outputs.edit_cells(request.user, job, one, form.edits())
            if form.edits():
                messages.success(request, "Saved. Edits stay through later changes and updates.")
            return redirect("jobs:entity", job.pk, number)
    edits = {each.column: each for each in outputs.edits_of(job, merged["entity_id"])}
    return {
        "within": "jobs:merged",
        "number": number,
        "entity_id": merged["entity_id"],
        "lines": [(field, edits.get(str(field.label))) for field in form],
    }


def _ask_for(request: UserRequest, job: Job, *names: str, **settings: str) -> HttpResponse:
    with told_to_user(request):
        outputs.ask_for(request.user, job, names, **settings)
    return redirect(request.path)


def _offer(job: Job, output: str) -> Context:
    """For a page whose table has not been made yet."""
    is_coming = output in job.spec.outputs and job.is_updating
    return {"is_coming": is_coming, "obstacle": "" if is_coming else outputs.obstacles(job, [output])[output]}


def _table(request: UserRequest, job: Job, name: str) -> Context:
    with open_result(job, f"{name}.parquet") as file:
        hidden = Erased.of(job).lines_in(file)
        context = table_context(request, file, hidden=hidden)
    made = table_facts(name, line_count(job, name) - len(hidden))
    return context | {"table": made, "figures": job.summary.get("outputs")}
