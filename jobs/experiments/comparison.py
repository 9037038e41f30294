"""Jobs side by side: a table of their figures, and their curves on shared charts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from jobs.models import Job
from jobs.results.charts import Chart
from linkwright.evaluate.charts import overlays
from linkwright.evaluate.profit import best_levels

# The table's columns of figures: the heading, and whether more is better.
FIGURES = {
    "f1": ("F1 as run", True),
    "best_f1": ("Best F1", True),
    "level": ("Best cut-off", True),
    "profit": ("Earns there", True),
    "links": ("Links", True),
    "seconds": ("Runtime", False),
    "speed": ("Comparisons/s", True),
}


@dataclass(frozen=True)
class Line:
    job: Job
    name: str
    look: int  # Jobs with one name look alike on every chart.
    case: int  # The position of its datasets among those compared.
    figures: dict[str, float | None]  # By `FIGURES`. A job lacks those that need a result or a truth.

    @property
    def is_measured(self) -> bool:
        return "best_f1" in self.figures

    @property
    def is_held_out(self) -> bool:
        """It trained on some of the truth, so it is measured on the rest alone and earns less."""
        stats, counts = self.job.summary["stats"], self.job.summary["counts"]
        pairs = counts["possible_pairs"] - counts.get("unknown_pairs", 0)
        return stats["total_matches"][0] + stats["total_non_matches"][0] < pairs

    @property
    def colour(self) -> str:
        return overlays.COLOURS[self.look % len(overlays.COLOURS)]


class Comparison:
    def __init__(self, jobs: Sequence[Job], names: Sequence[str], penalty: float, reward: float) -> None:
        self.penalty, self.reward = penalty, reward
        datasets = list(dict.fromkeys(tuple(job.sources) for job in jobs))
        # A first dataset that all cases have in common is left out of their names.
        share_first = len(datasets) > 1 and len({sources[:1] for sources in datasets}) == 1
        named = [(sources[1:] or sources) if share_first else sources for sources in datasets]
        self.cases = [" ↔ ".join(each.name for each in sources) for sources in named]
        self.names = list(dict.fromkeys(names))
        self.lines = [
            Line(job, name, self.names.index(name), datasets.index(tuple(job.sources)), self._figures(job))
            for job, name in zip(jobs, names, strict=True)
        ]

    def _figures(self, job: Job) -> dict[str, Any]:
        if not job.is_complete:
            return {}
        summary = job.summary
        figures = {
            "links": summary["counts"]["links"],
            "seconds": summary["timings"]["total"],
            "speed": summary["comparisons_per_second"],
        }
        if summary["accuracy"]:
            best = best_levels(summary["stats"], self.penalty, self.reward)["per_link"]
            figures |= {"f1": summary["accuracy"]["links"]["f1"], "best_f1": max(summary["stats"]["f1"])}
            figures |= {"level": best.level, "profit": best.profit}
        return figures

    def sorted(self, by: str) -> list[Line]:
        """By a key of `FIGURES` or by "name", downwards if it starts with "-". Lines without it come last."""
        key, downwards = by.removeprefix("-"), by.startswith("-")
        if key == "name":
            return sorted(self.lines, key=lambda line: line.name, reverse=downwards)
        having = [line for line in self.lines if line.figures.get(key) is not None]
        having.sort(key=lambda line: line.figures[key] or 0, reverse=downwards)
        return having + [line for line in self.lines if line.figures.get(key) is None]

    def across(self) -> Chart | None:
        """Where the same methods ran on several datasets."""
        f1: dict[str, dict[int, float]] = {name: {} for name in self.names}
        for line in self.lines:
            if line.is_measured:
                f1[line.name][line.case] = line.figures["best_f1"] or 0
        if max(map(len, f1.values()), default=0) < 2:
            return None
        named = [(name, f1[name], look) for look, name in enumerate(self.names) if f1[name]]
        caption = (
            "The best that each method can do on each dataset, at the cut-off that the known matches favour."
        )
        return Chart("across", "From dataset to dataset", caption, [overlays.across(self.cases, named)])

    def measured(self, case: int | None) -> list[Line]:
        """Those of one case, or of all, that have a result and a truth."""
        return [line for line in self.lines if line.is_measured and case in (None, line.case)]

    def most_profitable(self, case: int | None) -> Line | None:
        rivals = [line for line in self.measured(case) if not line.is_held_out]
        if len({line.case for line in rivals}) > 1:
            return None
        return max(rivals, key=lambda line: line.figures["profit"] or 0, default=None)

    def curves(self, case: int | None) -> list[Chart]:
        named = [(line.name, line.job.summary["stats"], line.look) for line in self.measured(case)]
        if not named:
            return []
        return [
            Chart(
                "profit",
                "Profit against cut-off",
                "What right links earn, less what wrong ones cost.",
                [overlays.profit(named, self.penalty, self.reward)],
            ),
            Chart(
                "precision",
                "Precision and recall",
                "The nearer to the top right, the better.",
                [overlays.precision_recall(named)],
            ),
            Chart(
                "roc",
                "ROC curves",
                "The nearer to the top left, the better.",
                [overlays.roc(named, log=log) for log in (True, False)],
                ("Logarithmic", "Linear"),
            ),
        ]
