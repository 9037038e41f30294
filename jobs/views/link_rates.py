"""The page "Who gets linked": link rates by group, and what a study needs to report."""

from django.http import HttpRequest

from jobs.models import Job
from jobs.results.charts import Chart
from jobs.results.link_rates import groupings_of
from jobs.views.frame import Context, result_tab
from linkwright.evaluate.charts.groups import rates_by_group
from linkwright.results.log import drawn_links
from linkwright.results.methods_paragraph import methods_paragraph

_MAX_POINTED_OUT = 5


@result_tab("jobs/result/link_rates.html")
def link_rates(request: HttpRequest, job: Job) -> Context:
    context = {"paragraph": methods_paragraph(job.summary), "drawn": drawn_links(job.summary)}
    if not (groupings := groupings_of(job)):
        return context
    # Columns with gaps come first, and of those the ones with few groups, which are the easiest to read.
    ranked = sorted(groupings, key=lambda each: (not each.gaps, len(each.lines) == 1, len(each.lines)))
    chosen = next((each for each in groupings if each.key == request.GET.get("column")), ranked[0])
    uneven = [each for each in ranked if each.gaps]
    caption = "Where two values’ lines don’t overlap, chance is unlikely to be the reason."
    return context | {
        "groupings": groupings,
        "uneven": uneven[:_MAX_POINTED_OUT],
        "more_uneven": uneven[_MAX_POINTED_OUT:],
        "chosen": chosen,
        "is_checked": any(line["checked"] for line in chosen.lines),
        "chart": Chart(
            "groups", f"By {chosen.name}, in {chosen.file}", caption, [rates_by_group(chosen.lines)]
        ),
    }
