"""A job, step by step. The command line, the Python API and the worker all take these steps.

    inputs = load(spec, a, b, truth, decisions)
    spec = settle(inputs, spec)
    job_plan = plan(inputs, spec)
    parts = [compare(spec, job_plan, shard) for shard in range(job_plan.shards)]
    scores = score(inputs, spec, job_plan, parts)
    result = conclude(inputs, spec, scores)
    results.stored.save(result, folder)

`linkwright.saving` carries plans, parts and scores between processes. When only the level, penalty, reward,
bands, decisions or merge rules change, `load` and `conclude` on the saved scores are enough.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pyarrow as pa

from linkwright.candidates import BLOCKERS
from linkwright.declarations import Registry
from linkwright.errors import InputError, LevelNotKept
from linkwright.evaluate.truth import labelled_pairs, listed_pairs, unknown_pairs
from linkwright.inputs import Inputs
from linkwright.metrics.defaults import with_metric_defaults
from linkwright.models import METHODS
from linkwright.models.method import Part, Plan, Scores
from linkwright.models.saved import as_model_asks
from linkwright.pairs import NO_PAIRS, Scope
from linkwright.progress import SILENT, Progress
from linkwright.resolve.bands import check_bands, choose_bands
from linkwright.resolve.fingerprints import fingerprints
from linkwright.resolve.merged_columns import merged_columns
from linkwright.resolve.merging import check_rules
from linkwright.resolve.overruling import decide_by_rules, overruled, rules_of
from linkwright.results.result import Result
from linkwright.review.decisions import Decision
from linkwright.review.placing import place
from linkwright.spec import Choice, Column, Spec
from linkwright.tables.ids import row_ids
from linkwright.tables.table import Table


def load(
    spec: Spec,
    a: Table,
    b: Table | None = None,
    truth: Table | None = None,
    decisions: Sequence[Decision] = (),
) -> Inputs:
    """Check that the files suit the job and each other. `truth` comes from `evaluate.truth.read_truth`."""
    spec = _with_kind_and_ids(spec, a, b)
    ids = [
        row_ids(table, name or None) for table, name in ((a, spec.id_a), (b, spec.id_b)) if table is not None
    ]
    update = spec.kind == "update"
    scope = Scope(len(a), len(b or ()), within_a=b is None or (update and spec.merge_master), within_b=update)
    inputs = Inputs(a, b, scope, pa.concat_arrays([side.cast(pa.large_string()) for side in ids]))
    if truth is not None:
        inputs = replace(inputs, truth=listed_pairs(truth, inputs), unknown=unknown_pairs(truth, inputs))
    elif spec.truth_column:
        inputs = replace(inputs, truth=labelled_pairs(spec.truth_column, inputs))
    if decisions:
        reviews = place(decisions, inputs, spec)
        inputs = replace(
            inputs, reviews=reviews, same=reviews.having("same"), different=reviews.having("different")
        )
    return inputs


def named_rows(spec: Spec, a: Table, b: Table | None = None) -> pa.Table:
    """Each row's `source`, `id` and `#key`, by which `read_decisions` finds those that a file names by id."""
    inputs = load(spec, a, b)
    keys = fingerprints(inputs, _with_kind_and_ids(spec, a, b))
    return pa.table({"source": ["a"] * len(a) + ["b"] * len(b or ()), "id": inputs.ids, "#key": keys})


def settle(inputs: Inputs, spec: Spec) -> Spec:
    """The spec with its kind, ids, columns and parameters checked and filled in. Later steps need this one.

    The level stays open if it was, so that it goes on following the penalty and reward.
    """
    spec = _with_kind_and_ids(spec, inputs.a, inputs.b)
    method = METHODS[spec.method.name]
    if spec.model:
        spec = as_model_asks(inputs, spec)
    spec = spec.replace(
        method=_with_defaults(METHODS, spec.method),
        blocking=[_with_defaults(BLOCKERS, choice) for choice in spec.blocking],
        columns=[_as_spelt(column, inputs, spec) for column in spec.columns],
    )
    for at, column in enumerate(spec.columns):
        if column in spec.columns[:at]:
            raise InputError(f"{column.label} is among the columns twice, which would count it double.")
    spec = spec.replace(columns=method.columns(inputs, spec))
    if not spec.columns:
        raise InputError(
            "There is no column to compare. Name the columns that say the same thing in each row."
        )
    if method.uses_metrics:
        spec = with_metric_defaults(spec, by_length=method.probabilities)
    method.check(inputs, spec)
    rules_of(inputs, spec)
    check_bands(inputs, spec)
    check_rules(inputs, merged_columns(inputs, spec))  # Now, and not after the work.
    return spec


def plan(inputs: Inputs, spec: Spec, progress: Progress = SILENT) -> Plan:
    return METHODS[spec.method.name].plan(_for_model(inputs, spec), _down_to_kept(spec), progress)


def compare(spec: Spec, job_plan: Plan, shard: int, progress: Progress = SILENT) -> Part:
    return METHODS[spec.method.name].compare(_down_to_kept(spec), job_plan, shard, progress)


def score(
    inputs: Inputs, spec: Spec, job_plan: Plan, parts: Iterable[Part], progress: Progress = SILENT
) -> Scores:
    """`parts` come in shard order, and are read once."""
    method = METHODS[spec.method.name]
    scores = method.score(_for_model(inputs, spec), _down_to_kept(spec), job_plan, parts, progress)
    return overruled(inputs, spec, scores, progress.part(1, 1))


def conclude(
    inputs: Inputs,
    spec: Spec,
    scores: Scores,
    timings: Mapping[str, float] | None = None,
    progress: Progress = SILENT,
) -> Result:
    """Choose the cut-off, decide each pair and form entities. `timings` are the earlier steps' seconds.

    Raises `LevelNotKept` if the cut-off lies below the pairs that `scores` holds.
    """
    started = time.perf_counter()
    progress.advance(0, "Grouping rows")
    bands = choose_bands(inputs, spec, scores)
    decided = decide_by_rules(inputs, spec, scores, bands, progress.part(0, 0))
    progress.advance(1, "Grouping rows")
    seconds = {**(timings or {}), "conclude": time.perf_counter() - started}
    return Result(inputs, spec, scores, bands, decided, seconds)


def run(
    inputs: Inputs, spec: Spec, progress: Progress = SILENT, timings: Mapping[str, float] | None = None
) -> Result:
    """Every step from `settle` to `conclude` in this process, again if the level needs more pairs kept."""
    started = time.perf_counter()
    progress.advance(0, "Looking at the columns")
    spec = settle(inputs, spec)
    scores = _scores(inputs, spec, progress.part(0, 0.95))
    try:
        choose_bands(inputs, spec, scores)
    except LevelNotKept as short:
        spec = spec.replace(keep_from=short.level)
        scores = _scores(inputs, spec, progress.part(0, 0.95))
    seconds = {**(timings or {}), "compare": time.perf_counter() - started}
    return conclude(inputs, spec, scores, seconds, progress.part(0.95, 1))


def milestones(spec: Spec) -> tuple[float, float]:
    """The shares of a job's work that are done after planning and after comparing."""
    # A model with probabilities spends about as long choosing pairs and learning as it does comparing.
    return (0.4, 0.7) if METHODS[spec.method.name].probabilities else (0.03, 0.97)


def _scores(inputs: Inputs, spec: Spec, progress: Progress) -> Scores:
    planned, compared = milestones(spec)
    job_plan = plan(inputs, spec, progress.part(0, planned))
    comparing, shards = progress.part(planned, compared), job_plan.shards
    parts = (compare(spec, job_plan, n, comparing.part(n / shards, (n + 1) / shards)) for n in range(shards))
    return score(inputs, spec, job_plan, parts, progress.part(compared, 1))


def _for_model(inputs: Inputs, spec: Spec) -> Inputs:
    if spec.learn or METHODS[spec.method.name].supervised(spec):
        return replace(
            inputs, same=inputs.reviews.labels("same"), different=inputs.reviews.labels("different")
        )
    return replace(inputs, same=NO_PAIRS, different=NO_PAIRS)


def _down_to_kept(spec: Spec) -> Spec:
    """A method keeps every pair from the spec's level up."""
    return spec.replace(
        level=min((x for x in (spec.level, spec.review_from, spec.keep_from) if x is not None), default=None)
    )


def _with_kind_and_ids(spec: Spec, a: Table, b: Table | None) -> Spec:
    kind = spec.kind or ("dedupe" if b is None else "merge")
    if kind == "dedupe" and b is not None:
        raise InputError("A dedupe takes one file. For two, choose merge or update.")
    if kind != "dedupe" and b is None:
        raise InputError(
            f"{'A merge' if kind == 'merge' else 'An update'} takes two files. For one, choose dedupe."
        )
    for table in (a, b):
        if table is not None and not len(table):
            raise InputError(f"{table.name} has no rows.")
    id_a = _spelt(a, spec.id_a) if spec.id_a else a.find("entity_id") if kind == "update" else None
    if b is None:
        id_b = None
    elif spec.id_b is not None:
        id_b = spec.id_b and _spelt(b, spec.id_b)
    else:
        id_b = id_a and b.find(id_a)
        if id_a and not id_b and kind == "merge":
            raise InputError(f"{b.name} has no column {id_a!r}. Name its id column: {', '.join(b.columns)}.")
    return spec.replace(kind=kind, id_a=id_a, id_b=id_b)


def _spelt(table: Table, name: str) -> str:
    table.column(name)
    return table.find(name) or name


def _as_spelt(column: Column, inputs: Inputs, spec: Spec) -> Column:
    """With the files' own spelling of its names."""
    sides = {}
    for side, table, id_column in zip("ab", inputs.tables, (spec.id_a, spec.id_b), strict=False):
        sides[side] = [_spelt(table, name) for name in getattr(column, side) or column.a]
        for name, role in ((id_column, "ids"), (spec.truth_column, "truth")):
            if name and table.find(name) in sides[side]:
                raise InputError(f"{name} holds the {role} of {table.name}, so it can't be compared.")
    return column.replace(**sides)


def _with_defaults(registry: Registry, choice: Choice) -> Choice:
    return Choice(name=choice.name, parameters=registry[choice.name].settings(choice))
