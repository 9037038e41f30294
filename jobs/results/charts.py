"""Which charts a job has, while it runs and once it is complete."""

from dataclasses import dataclass, replace
from typing import Any

from jobs.models import Job
from linkwright.core.scores import LEVEL_SLACK
from linkwright.evaluate.charts import curves
from linkwright.evaluate.charts.figure import Figure
from linkwright.evaluate.costs import stakes
from linkwright.evaluate.stats import stats_table
from linkwright.methods import METHODS


@dataclass(frozen=True)
class Chart:
    key: str  # Unique on its page.
    title: str
    caption: str
    figures: list[Figure]
    views: tuple[str, ...] = ()  # With several figures, the name of each.


def score_noun(job: Job) -> str:
    return "probability" if METHODS[job.spec.method.name].probabilities else "level"


def cut_off(job: Job) -> float | None:
    """The lowest score that a complete job links."""
    level = job.summary["level"]
    return level if level is None or job.summary["probabilities"] else level - LEVEL_SLACK


def live_charts(job: Job) -> dict[str, Chart]:
    """Of the pairs compared so far."""
    histogram, noun = job.run.histogram_so_far, score_noun(job)
    if histogram is None:
        return {}
    charts = {"histogram": _histogram(vars(histogram), None, noun)}
    if job.run.histogram["matches"] is not None and histogram.true_pairs is not None:
        # Against all the job's pairs, so that the curve grows toward its final shape.
        stats = stats_table(histogram, job.run.histogram["matches"], job.run.histogram["pair_count"])
        charts["roc"] = _roc(stats.to_pydict(), None, noun=noun, partial=True)
    return charts


def result_charts(job: Job) -> dict[str, Chart]:
    summary = job.summary
    charts = {"histogram": _histogram(summary["histogram"], cut_off(job), score_noun(job))}
    if summary["accuracy"]:
        charts |= _measures(job, summary["stats"], summary["spec"]["penalty"], summary["spec"]["reward"])
    return charts


def estimated_charts(job: Job) -> list[Chart]:
    """The charts that truth would give, from the model's probabilities. None if it has no fair ones."""
    if not (stats := job.summary["estimates"]):
        return []
    charts = _measures(job, stats, *stakes(job.resolved_spec)).values()
    return [replace(chart, title=f"{chart.title}, estimated") for chart in charts]


def _measures(job: Job, stats: curves.Stats, penalty: float, reward: float) -> dict[str, Chart]:
    noun, level = score_noun(job), cut_off(job)
    return {
        "precision": Chart(
            "precision",
            "Precision and recall",
            "A lower cut-off finds more of the true matches, and makes more wrong links.",
            [curves.precision_recall(stats, level, noun=noun)],
        ),
        "roc": _roc(stats, level, noun=noun, slope=penalty / reward if reward else None),
        "profit": Chart(
            "profit",
            f"Profit against {noun}",
            "What the right links earn, less what the wrong ones cost, at each cut-off.",
            [curves.profit(stats, level, penalty, reward, noun=noun)],
        ),
    }


def _histogram(counts: dict[str, Any], level: float | None, noun: str) -> Chart:
    figure = curves.histogram(counts["levels"], counts["pairs"], counts["true_pairs"], level, noun=noun)
    caption = "Matches gather on the right. A clear gap before them means few doubtful pairs."
    return Chart("histogram", f"Pairs at each {noun}", caption, [figure])


def _roc(stats: curves.Stats, level: float | None, **options: Any) -> Chart:
    figures = [curves.roc(stats, level, log=log, **options) for log in (False, True)]
    caption = "The nearer to the top left, the better."
    return Chart("roc", "ROC curve", caption, figures, ("Linear", "Logarithmic"))
