"""What the automatic method learned, and its reasons for one pair."""

from dataclasses import dataclass

import pyarrow as pa

from jobs.models import Job
from jobs.results.charts import Chart, cut_off
from jobs.results.files import open_result
from jobs.results.pairs import Pair
from linkwright.core.scope import SOURCE_NAMES
from linkwright.core.scores import Evidence
from linkwright.evaluate.charts.evidence import effect_text, learned, waterfall
from linkwright.models.mixture.explain import explain, learned_weights
from linkwright.tables.cells import TEXT
from linkwright.tables.slices import take_rows
from linkwright.text.vocabulary import rewritten


@dataclass(frozen=True)
class Reasons:
    sentence: str
    probability: float
    # The two rows alone would be linked. The result has no score for them, or one too low to be listed.
    outweighed: bool
    chart: Chart
    steps: list[tuple[Evidence, str]]  # The chart in words.


def can_explain(job: Job) -> bool:
    return job.is_complete and job.spec.method.name == "auto" and "prepared" in job.summary["tables"]


def reasons_for(job: Job, pair: Pair) -> Reasons:
    left, right = pair.left, pair.right
    with open_result(job, "prepared.parquet") as file:
        prepared = take_rows(file, [left.number, right.number])
    spec = job.resolved_spec
    cells = [
        tuple(rewritten(pa.array(both, TEXT), spec.vocabulary, column).to_pylist())
        for column, *both in zip(spec.columns, left.compared, right.compared, strict=True)
    ]
    sources = SOURCE_NAMES.index(left.source), SOURCE_NAMES.index(right.source)
    found = explain(job.summary["model"], spec.columns, cells, sources, prepared, pair.score)
    caption = "Two rows picked at random rarely match. Green raises the odds, and orange lowers them."
    level = cut_off(job)
    return Reasons(
        found.sentence,
        found.probability,
        pair.score is None and level is not None and found.probability >= level,
        Chart("waterfall", "The evidence, column by column", caption, [waterfall(found.prior, found.steps)]),
        _in_words(found.steps),
    )


def model_chart(job: Job) -> tuple[Chart, list[tuple[Evidence, str]]]:
    """The chart, and the same in words."""
    weights = learned_weights(job.summary["model"])
    caption = (
        "Each dot is one way in which two values can compare. The longer a bar, the more its column says."
    )
    chart = Chart("learned", "What the model learned from your rows", caption, [learned(weights)])
    return chart, _in_words([e for found in weights.values() for e in sorted(found, key=lambda e: -e.weight)])


def _in_words(steps: list[Evidence]) -> list[tuple[Evidence, str]]:
    return [(step, effect_text(step.weight)) for step in steps]
