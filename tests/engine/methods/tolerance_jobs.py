"""Running the tolerance method on rows written out in a test."""

import pyarrow as pa

from linkwright import pipeline
from linkwright.progress import SILENT
from linkwright.spec import Spec
from linkwright.tables.table import Table


def table(rows, names=None):
    names = names or [f"c{number}" for number in range(len(rows[0]))]
    columns = [pa.array(column, pa.large_string()) for column in zip(*rows, strict=True)]
    return Table("rows.csv", pa.Table.from_arrays(columns, names))


def settled(*tables, truth=None, **settings):
    spec = Spec.parse({"method": "tolerance", **settings})
    inputs = pipeline.load(spec, *filter(None, tables), truth=truth)
    return inputs, pipeline.resolve_spec(inputs, spec)


def scores_of(inputs, spec, progress=SILENT):
    plan = pipeline.plan(inputs, spec)
    parts = (pipeline.compare(spec, plan, shard, progress) for shard in range(plan.shards))
    return pipeline.score(inputs, spec, plan, parts)


def f1(inputs, scores):
    """Of the pairs from the estimated level up."""
    linked = scores.histogram.levels >= (scores.level or 2)
    return (
        2
        * scores.histogram.true_pairs[linked].sum()
        / (scores.histogram.pairs[linked].sum() + len(inputs.truth))
    )
