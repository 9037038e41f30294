"""The job page's Accuracy tab: how wrong the links are, for which rows, and what their mistakes cost."""

from django.http import HttpResponse
from django.shortcuts import redirect

from core.http import UserRequest
from core.models import Role
from core.views.subjects import Context
from jobs.forms.bands import WAYS
from jobs.models import Job
from jobs.results.charts import Chart, estimated_charts
from jobs.results.lines import line_count
from jobs.results.link_rates import groupings_of
from jobs.services import adjustments
from jobs.views.frame import result_tab
from linkwright.errors import InputError
from linkwright.evaluate.charts.groups import rates_by_group
from linkwright.evaluate.costs import stakes
from linkwright.results.log import drawn_links, total_text
from linkwright.results.methods_paragraph import methods_paragraph

_MAX_POINTED_OUT = 5


@result_tab("jobs/result/accuracy.html")
def accuracy(request: UserRequest, job: Job) -> Context:
    penalty, reward = stakes(job.resolved_spec)
    return {
        "summary": job.summary,
        "unanswered": line_count(job, "sample"),
        "charts": estimated_charts(job),
        "penalty": penalty,
        "reward": reward,
    }


@result_tab("jobs/result/costs.html", post=Role.EDITOR)
def costs(request: UserRequest, job: Job) -> Context | HttpResponse:
    """A POST's `way` names one of `WAYS`. With none, it goes back to the default bands."""
    posted = request.method == "POST"
    in_use = next((name for name in WAYS if getattr(job.spec, name)), None)
    way, problem = request.POST.get("way") if posted else in_use, None
    forms = {name: form(job, request.POST if posted and name == way else None) for name, form in WAYS.items()}
    chosen = forms.get(way or "")
    if posted and (chosen is None or chosen.is_valid()):
        try:
            adjustments.set_bands(request.user, job, **({} if chosen is None else chosen.bands()))
            return redirect("jobs:costs", job.pk)
        except InputError as error:
            problem = str(error)
    return {
        "summary": job.summary,
        "possible": adjustments.has_probabilities(job),
        "in_use": in_use,
        "way": way,
        "forms": forms,
        "problem": problem,
        "total": job.summary["costs"] and total_text(job.summary["costs"]),
    }


@result_tab("jobs/result/link_rates.html")
def link_rates(request: UserRequest, job: Job) -> Context:
    context = {"paragraph": methods_paragraph(job.summary), "drawn": drawn_links(job.summary)}
    if not (groupings := groupings_of(job)):
        return context
    # Columns with gaps come first, and of those the ones with few groups, which are the easiest to read.
    ranked = sorted(groupings, key=lambda each: (not each.gaps, len(each.lines) == 1, len(each.lines)))
    chosen = next((each for each in groupings if each.key == request.GET.get("column")), ranked[0])
    uneven = [each for each in ranked if each.gaps]
    caption = "Where two values’ lines don’t overlap, chance is unlikely to be the reason."
    chart = Chart("groups", f"By {chosen.name}, in {chosen.file}", caption, [rates_by_group(chosen.lines)])
    return context | {
        "groupings": groupings,
        "uneven": uneven[:_MAX_POINTED_OUT],
        "more_uneven": uneven[_MAX_POINTED_OUT:],
        "chosen": chosen,
        "is_checked": any(line["checked"] for line in chosen.lines),
        "chart": chart,
    }
