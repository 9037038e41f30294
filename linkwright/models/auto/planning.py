"""The automatic method's first steps: standardise the rows, choose the pairs, and compare them in shards."""

from dataclasses import asdict
from typing import Any

import numpy as np

from linkwright.inputs import Inputs
from linkwright.models.auto.comparing import Comparer, pack, unpack, with_numerals
from linkwright.models.auto.sampling import sample_others
from linkwright.models.method import Part, Plan
from linkwright.pairs import Pairs
from linkwright.prepare.distinct import distinct_rows
from linkwright.progress import Progress
from linkwright.spec import Spec

_SHARD_PAIRS = 1_000_000  # About a second of one core.


def plan(inputs: Inputs, spec: Spec, progress: Progress) -> Plan:
    from linkwright.candidates.auto import automatic_pairs
    from linkwright.candidates.pool import candidate_pairs

    progress.advance(0, "Standardising values")
    saved_fields: Any = spec.model.learned["fields"] if spec.model else []
    rows = distinct_rows(inputs, spec.columns, {(field["column"], field["kind"]) for field in saved_fields})

    def among_distinct(pairs: Pairs) -> Pairs:
        pairs = Pairs.of(rows.of_row[pairs.left], rows.of_row[pairs.right])
        return pairs[rows.scope.contains(pairs.left, pairs.right)]

    choosing = progress.part(0.4, 0.9)
    if any(choice.name != "auto" for choice in spec.blocking):
        candidates = among_distinct(candidate_pairs(inputs, spec, choosing))
    else:
        candidates = automatic_pairs(rows, choosing)
    same, different = among_distinct(inputs.same), among_distinct(inputs.different)
    if len(same) or len(different):
        candidates = Pairs.from_keys(np.r_[candidates.keys, same.keys, different.keys])

    fields = with_numerals(rows.fields)
    left, right, weights = sample_others(fields, rows.scope, candidates)
    arrays, described = pack(fields)
    arrays |= {
        "left": np.r_[candidates.left, left],
        "right": np.r_[candidates.right, right],
        "sample_weights": weights,
        "of_row": rows.of_row,
        "counted": rows.counted,
        "same": np.searchsorted(candidates.keys, same.keys) if len(same) else np.empty(0, int),
        "different": np.searchsorted(candidates.keys, different.keys) if len(different) else np.empty(0, int),
    }
    pairs = len(arrays["left"])
    return Plan(
        max(-(-pairs // _SHARD_PAIRS), 1), pairs, arrays, {"fields": described, "scope": asdict(rows.scope)}
    )


def compare(spec: Spec, job_plan: Plan, shard: int, progress: Progress) -> Part:
    progress.advance(0, "Comparing pairs")
    part = slice(shard * _SHARD_PAIRS, (shard + 1) * _SHARD_PAIRS)
    comparer = Comparer(unpack(job_plan.arrays, job_plan.facts["fields"]))
    return Part(
        {"outcomes": comparer.outcomes(job_plan.arrays["left"][part], job_plan.arrays["right"][part])}
    )
