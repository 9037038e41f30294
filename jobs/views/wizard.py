"""The wizard. Every move saves the step into the job, so that going back loses nothing."""

from typing import Any, TypeVar
from uuid import UUID, uuid4

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from core import queue
from core.http import UserRequest
from core.models import Role, Task
from core.views.subjects import subject_view
from datasets.models import Dataset
from datasets.services import preview
from datasets.services.inference import with_partner
from datasets.views.upload import asked_for, receive
from jobs.models import Job
from jobs.services import commands, pair_preview
from jobs.services.setup import Setup
from jobs.services.workload import why_truth_misfits, workload
from jobs.wizard import steps
from jobs.wizard.blocking import BlockingStep
from jobs.wizard.inputs import DatasetStep, SourceStep, Start
from jobs.wizard.method import TryingStep
from jobs.wizard.review import facts
from jobs.wizard.rules import RulesStep
from jobs.wizard.step import Step
from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError

SomeStep = TypeVar("SomeStep", bound=Step)
_PREVIEW_ROWS = 4
# The steps whose saved settings a worker tries on all the rows, and the templates of what it finds.
_PREVIEWS = {
    BlockingStep.slug: "jobs/wizard/pair_count.html",
    RulesStep.slug: "jobs/wizard/rule_preview.html",
}
MAX_REMEMBERED_DRAFTS = 20  # For each session. Nobody goes back through more.


@require_http_methods(["GET", "POST"])
def new(request: UserRequest) -> HttpResponse:
    """The first step. Its address has a key, by which Back finds the draft that Next made from it."""
    key = request.GET.get("draft", "")
    if not key and request.method == "GET":
        return redirect(reverse("jobs:new", query=request.GET.dict() | {"draft": uuid4().hex}))
    drafts = request.session.get("drafts", {})
    if made := Job.for_user(request.user, Role.EDITOR).filter(pk=drafts.get(key)).first():
        return step(request, made.pk, Start.slug)
    given = asked_for(request)
    sources = with_partner(given, Dataset.for_user(request.user, Role.VIEWER)) if given else ()
    suggested = Setup().with_spec(kind="merge" if len(sources) > 1 else "dedupe")
    form = Start(request.user, suggested, request.POST or None)
    if not form.is_valid():
        return _page(request, None, form)
    if given and form.result.spec.kind == "dedupe":
        sources = (given,)
    setup = form.result.with_sources(*sources)
    job = commands.create(request.user, setup.name, setup.spec, *setup.sources, draft=True)
    setup.save(request.user, job)
    if key:
        latest = [*drafts.items(), (key, str(job.pk))][-MAX_REMEMBERED_DRAFTS:]
        request.session["drafts"] = dict(latest)
    return redirect("jobs:step", job.pk, steps.beside(setup, form.slug))


@require_http_methods(["GET", "POST"])
def step(request: UserRequest, pk: UUID, slug: str) -> HttpResponse:
    job = Job.get_for(request.user, pk, Role.EDITOR)
    if slug not in steps.STEPS:
        raise Http404
    if elsewhere := _redirect_if_closed(request, job, slug):
        return elsewhere
    form = _step_form(request, job, steps.STEPS[slug])
    if request.htmx and form.is_bound:
        return _page(request, job, form)  # A part of the form is being redrawn.
    go = request.POST.get("go", "next")
    if go == "remove" and isinstance(form, SourceStep) and form.is_removable:
        form.without_source().save(request.user, job)
        return redirect(_address(job, SOURCE_NAMES[max(form.source - 1, 0)]))
    backwards = go == "back" or (go in steps.SLUGS and steps.comes_before(go, slug))
    if form.is_valid():
        try:
            form.result.save(request.user, job)
        except InputError as error:
            form.add_error(None, str(error))
            return _page(request, job, form)
    elif not (backwards and (isinstance(form, DatasetStep) or not form.has_changed())):
        return _page(request, job, form)
    next_slug = go if go in steps.SLUGS else steps.beside(form.result, slug, back=backwards)
    return redirect(_address(job, next_slug))


@subject_view(Job, get=None, post=Role.EDITOR)
def upload(request: UserRequest, job: Job, slug: str) -> HttpResponse:
    form = _form(request, job, slug, DatasetStep)
    return receive(request, form.kind, lambda dataset: f"{_address(job, slug)}?dataset={dataset.pk}")


@subject_view(Job, get=None, post=Role.EDITOR)
def trial(request: UserRequest, job: Job, slug: str) -> HttpResponse:
    """Try a step's settings: two values against the metric, or saved passes or rules against all rows."""
    if slug in _PREVIEWS and not _redirect_if_closed(request, job, slug):
        pair_preview.ask(request.user, job)
        task = queue.task_of(job, Task.Step.PREVIEW)
        counting = {"job": job, "task": task, "counted": pair_preview.answer(job)}
        return render(request, _PREVIEWS[slug], counting)
    form = _form(request, job, slug, TryingStep)
    context = {"form": form, "trial": form.trial() if form.is_valid() else None}
    return render(request, "jobs/wizard/trial.html", context)


@subject_view(Job, get=Role.EDITOR)
def review(request: UserRequest, job: Job) -> HttpResponse:
    if elsewhere := _redirect_if_closed(request, job, steps.REVIEW):
        return elsewhere
    setup = Setup.of(job)
    work = workload(setup)
    context: dict[str, Any] = {"facts": facts(setup, work.columns), "workload": work}
    context["truth_problem"] = why_truth_misfits(setup)
    return render(request, "jobs/wizard/review.html", _frame(job, setup, steps.REVIEW) | context)


def _redirect_if_closed(request: UserRequest, job: Job, slug: str) -> HttpResponse | None:
    """Return where to go instead, if the job has been started or an earlier step is not done."""
    if job.is_active or job.is_complete:  # A change would drop the result, so the user changes a copy.
        if request.method == "POST":
            messages.info(request, "This job has been started. To try other settings, make a copy of it.")
        return redirect("jobs:overview", job.pk)
    furthest = steps.first_open(Setup.of(job))
    if slug in SOURCE_NAMES[len(job.sources) + 1 :]:  # Sources are added one after the other.
        furthest = SOURCE_NAMES[len(job.sources)] if job.sources else furthest
    return redirect(_address(job, furthest)) if steps.comes_before(furthest, slug) else None


def _step_form(request: UserRequest, job: Job, step: type[Step]) -> Step:
    arguments = (request.user, Setup.of(job), request.POST or None, request.FILES or None)
    if issubclass(step, DatasetStep):
        return step(*arguments, previewed=asked_for(request, step.kind))
    return step(*arguments)


def _form(request: UserRequest, job: Job, slug: str, kind: type[SomeStep]) -> SomeStep:
    form = steps.STEPS.get(slug)
    if form is None or not issubclass(form, kind) or _redirect_if_closed(request, job, slug):
        raise Http404
    return form(request.user, Setup.of(job), request.POST)


def _address(job: Job, slug: str) -> str:
    if slug == steps.REVIEW:
        return reverse("jobs:review-settings", args=[job.pk])
    return reverse("jobs:step", args=[job.pk, slug])


def _frame(job: Job | None, setup: Setup, slug: str) -> dict[str, Any]:
    """What jobs/wizard/frame.html shows: the steps on the path, and which of them can be clicked."""
    labels = {at: step.label for at, step in steps.STEPS.items() if step.on_path(setup) or at == slug}
    furthest, stops = steps.first_open(setup) if job else slug, []
    for to, label in (labels | {steps.REVIEW: "Check and run"}).items():
        is_closed = steps.comes_before(furthest, to) or (setup.draft and steps.comes_before(slug, to))
        stops.append({"slug": to, "label": label, "open": not is_closed})
    extras = [{"slug": extra.slug, "offer": extra.offer} for extra in steps.EXTRAS]
    return {"job": job, "slug": slug, "extras": extras, "stops": stops}


def _page(request: UserRequest, job: Job | None, form: Step) -> HttpResponse:
    context = _frame(job, form.setup, form.slug) | {"form": form}
    if isinstance(form, DatasetStep):
        dataset = form.previewed or form.saved
        if dataset and dataset.is_ready and dataset.allows(request.user, Role.VIEWER):
            first_rows = preview.take(dataset, range(min(dataset.rows, _PREVIEW_ROWS)))
            context["first_rows"] = [list(row.values()) for row in first_rows]
        return render(request, "jobs/wizard/dataset.html", context | {"dataset": dataset})
    return render(request, f"jobs/wizard/{form.slug}.html", context)
