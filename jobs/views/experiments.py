"""The pages of experiments, and of any jobs compared."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.http import UserRequest
from core.models import Role
from core.views.paging import page_of
from core.views.problems import told_to_user
from core.views.subjects import action, delete_view, subject_view
from jobs.experiments import launching, study
from jobs.experiments.comparison import FIGURES, Comparison
from jobs.experiments.disagreement import Disagreement
from jobs.experiments.ranges import MAX_JOBS
from jobs.experiments.variants import Variant
from jobs.forms.bands import Stakes
from jobs.forms.experiments import ExperimentForm, StudyForm
from jobs.models import Experiment, Job
from jobs.results.pairs import pairs_at
from linkwright.errors import InputError


@require_safe
def listing(request: UserRequest) -> HttpResponse:
    experiments = Experiment.for_user(request.user, Role.VIEWER).annotate(
        total=Count("jobs"),
        complete=Count("jobs", Q(jobs__status=Job.Status.COMPLETE)),
        active=Count("jobs", Q(jobs__status__in=Job.ACTIVE)),
    )
    page = page_of(request, experiments.order_by("-created"))
    context = {"page": page, "busy": any(each.active for each in page), "study": StudyForm()}
    return render(request, "jobs/experiments/list.html", context)


@require_http_methods(["GET", "POST"])
def new(request: UserRequest) -> HttpResponse:
    form = ExperimentForm(request.user, request.POST or None)
    context = {"form": form, "max_jobs": MAX_JOBS}
    if request.htmx:
        return render(request, "jobs/experiments/count.html", context)
    if form.is_valid():
        form.check_runnable()
    if form.is_valid():
        with told_to_user(request):
            experiment = launching.launch(request.user, form.cleaned_data["name"], form.chosen, form.variants)
            return redirect(experiment)
    return render(request, "jobs/experiments/new.html", context)


@require_POST
def start_study(request: UserRequest) -> HttpResponse:
    with told_to_user(request):
        return redirect(study.start_study(request.user, **StudyForm(request.POST).checked()))
    return redirect("experiments:list")


@subject_view(Experiment)
def detail(request: UserRequest, experiment: Experiment) -> HttpResponse:
    jobs = list(_visible(request).filter(experiment=experiment).order_by("created"))
    context = _compared(request, jobs, [Variant.of(job.spec).name for job in jobs], by_case=True)
    return render(request, "jobs/experiments/compare.html", context | {"experiment": experiment})


@require_safe
def compare(request: UserRequest) -> HttpResponse:
    jobs = _jobs_in_address(request)
    if len(jobs) < 2:
        complete = _visible(request).filter(status=Job.Status.COMPLETE).defer("current_run__summary")
        context = {"offered": complete[: 2 * MAX_JOBS], "ticked": jobs, "max_jobs": MAX_JOBS}
        return render(request, "jobs/experiments/choose.html", context)
    names = [job.name for job in jobs]
    names = [
        name if names.count(name) == 1 else f"{name} ({names[: at + 1].count(name)})"
        for at, name in enumerate(names)
    ]
    return render(request, "jobs/experiments/compare.html", _compared(request, jobs, names, by_case=False))


@require_safe
def disagreement(request: UserRequest) -> HttpResponse:
    jobs = _jobs_in_address(request)
    try:
        if len(jobs) != 2:
            raise InputError("Tick exactly two jobs in the table to see where they disagree.")
        found = Disagreement(*jobs)
    except InputError as error:
        return render(request, "jobs/experiments/disagreement.html", {"problem": str(error)})
    first, second = found.sides
    side = {"0": first, "1": second}.get(request.GET.get("side", ""), first if first.count else second)
    page = page_of(request, range(side.count))
    pairs = pairs_at(side.job, "links", side.lines[list(page)].tolist())
    context = {
        "found": found,
        "side": side,
        "job": side.job,
        "other": jobs[1] if side.job == jobs[0] else jobs[0],
        "page": page,
        "columns": side.job.resolved_spec.columns,
        "pairs": [(pair, side.is_right(at)) for pair, at in zip(pairs, page, strict=True)],
    }
    return render(request, "jobs/experiments/disagreement.html", context)


@action(Experiment, Role.EDITOR, then="experiments:detail")
def cancel(request: UserRequest, experiment: Experiment) -> None:
    launching.cancel(request.user, experiment)


delete = delete_view(Experiment, launching.delete, "jobs/experiments/delete.html", then="experiments:list")


def _visible(request: UserRequest) -> QuerySet[Job]:
    jobs = Job.for_user(request.user, Role.VIEWER).select_related("current_run")
    return jobs.defer("current_run__histogram").prefetch_related("inputs__dataset")


def _jobs_in_address(request: UserRequest) -> list[Job]:
    try:
        wanted = list(dict.fromkeys(map(UUID, request.GET.getlist("jobs"))))
    except ValueError:
        raise Http404 from None
    if len(wanted) > MAX_JOBS:
        messages.error(request, f"At most {MAX_JOBS} jobs can be compared. Tick fewer.")
        return []
    found = _visible(request).in_bulk(wanted)
    if len(found) < len(wanted):
        raise Http404
    return [found[pk] for pk in wanted]


def _compared(
    request: UserRequest, jobs: Sequence[Job], names: Sequence[str], *, by_case: bool
) -> dict[str, Any]:
    """The penalty and reward belong to the page's address, so trying others changes no job."""
    first = jobs[0].spec_json if jobs else {}
    own = {name: first.get(name, 1) for name in Stakes.base_fields}
    stakes = Stakes({name: request.GET.get(name, f"{value:.12g}") for name, value in own.items()})
    stakes.is_valid()
    comparison = Comparison(jobs, names, **own | stakes.cleaned_data)
    cases = {str(at): at for at in range(len(comparison.cases))}
    case = cases.get(request.GET.get("case", ""), 0) if by_case else None
    order = request.GET.get("sort", "")
    columns = {"name": ("Method" if by_case else "Job", False), **FIGURES}
    best = comparison.most_profitable(case)
    may_use_best = best and best.figures["level"] is not None and best.job.allows(request.user, Role.EDITOR)
    if may_use_best:
        stakes.mirror()
    return {
        "comparison": comparison,
        "stakes": stakes,
        "case": case,
        "headings": [_heading(key, *column, order) for key, column in columns.items()],
        "lines": [(line, comparison.cases[line.case]) for line in comparison.sorted(order)],
        "across": comparison.across(),
        "charts": comparison.curves(case),
        "best": best,
        "may_use_best": may_use_best,
        "active": sum(job.is_active or job.is_updating for job in jobs),
        "complete": sum(job.is_complete for job in jobs),
    }


def _heading(key: str, label: str, more_is_better: bool, order: str) -> dict[str, Any]:
    """A click on a column's heading sorts the best first, and the next turns the order round."""
    upwards, downwards = key, f"-{key}"
    direction = {upwards: "ascending", downwards: "descending"}.get(order)
    goes_down = order == upwards if direction else more_is_better
    return {"key": key, "label": label, "sorted": direction, "next": downwards if goes_down else upwards}
