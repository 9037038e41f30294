"""The page "Who gets linked": link rates by group, and what a study needs to report."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.http import HttpRequest

from jobs.models import Job
from jobs.results.charts import Chart
from jobs.results.lines import line_count, take_lines
from jobs.views.frame import Context, result_tab
from linkwright.core.scope import SOURCE_NAMES
from linkwright.evaluate.charts.groups import rates_by_group
from linkwright.results.log import drawn_matches
from linkwright.results.methods_paragraph import methods_paragraph

# A column is pointed out if chance can't explain its groups' rates, however many columns are looked at, and
# if linked and unlinked rows differ by the usual rule of thumb for a standardised difference.
_MAX_P_VALUE, _MIN_DIFFERENCE = 0.001, 0.1


@dataclass(frozen=True)
class Grouping:
    """One column's lines of the table `link_rates`."""

    key: str  # As in "a:ethnicity".
    file: str
    lines: list[dict[str, Any]]

    @property
    def name(self) -> str:
        return self.lines[0]["column"]

    @property
    def difference(self) -> float:
        return max(abs(line["standardised_difference"] or 0) for line in self.lines)

    @property
    def is_uneven(self) -> bool:
        return self.lines[0]["p_value"] < _MAX_P_VALUE and self.difference >= _MIN_DIFFERENCE

    @property
    def lowest(self) -> dict[str, Any]:
        """The group whose rate is most surely low. A tiny group's rate may be extreme by chance."""
        return min(self.lines, key=lambda line: line["link_rate_high"])

    @property
    def highest(self) -> dict[str, Any]:
        return max(self.lines, key=lambda line: line["link_rate_low"])


def _groupings(job: Job) -> list[Grouping]:
    files = {name: each["name"] for name, each in zip(SOURCE_NAMES, job.summary["inputs"], strict=False)}
    lines = take_lines(job, "link_rates", range(line_count(job, "link_rates")))
    return [
        Grouping(f"{source}:{column}", files[source], list(own))
        for (source, column), own in groupby(lines, lambda line: (line["source"], line["column"]))
    ]


@result_tab("jobs/result/link_rates.html")
def link_rates(request: HttpRequest, job: Job) -> Context:
    context = {"paragraph": methods_paragraph(job.summary), "matches": drawn_matches(job.summary)}
    if not job.summary["tables"].get("link_rates"):  # Earlier releases stored none.
        return context
    groupings = _groupings(job)
    ranked = sorted(groupings, key=lambda each: (not each.is_uneven, -each.difference))
    chosen = next((each for each in groupings if each.key == request.GET.get("column")), ranked[0])
    caption = "Where two groups’ lines don’t overlap, chance is unlikely to be the reason."
    return context | {
        "groupings": groupings,
        "uneven": [each for each in ranked if each.is_uneven],
        "chosen": chosen,
        "is_checked": any(line["checked"] for line in chosen.lines),
        "chart": Chart(
            "groups", f"By {chosen.name}, in {chosen.file}", caption, [rates_by_group(chosen.lines)]
        ),
    }
