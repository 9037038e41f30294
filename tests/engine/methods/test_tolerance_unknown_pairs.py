from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from linkwright import pipeline
from linkwright.core.pairs import Pairs
from linkwright.spec import Spec
from linkwright.tables.cells import TEXT
from linkwright.tables.table import Table


@pytest.mark.parametrize(
    ("blocking", "counts"), [([], [4, 0]), ([{"name": "keys", "parameters": {"keys": "name"}}], [0])]
)
def test_pairs_that_the_truth_cannot_judge_are_not_counted(blocking, counts):
    spec = Spec.parse({"method": "tolerance", "metric": "exact", "blocking": blocking})
    table = Table("list.csv", pa.table({"name": pa.array(["Ann", "Ann", "Bob", "Cy"], TEXT)}))
    inputs = replace(pipeline.load(spec, table), unknown=Pairs.of(np.array([0, 2]), np.array([1, 3])))
    spec = pipeline.resolve_spec(inputs, spec)
    live = pipeline.compare(spec, pipeline.plan(inputs, spec), 0).histogram
    assert live.pairs.tolist() == counts
    assert pipeline.run(inputs, spec).scores.histogram.pairs.tolist() == counts
