"""A job, step by step. The command line, the Python API and the worker all take these steps.

    inputs = load(spec, *tables, truth=truth, decisions=decisions)
    spec = resolve_spec(inputs, spec)
    job_plan = plan(inputs, spec)
    parts = [compare(spec, job_plan, shard) for shard in range(job_plan.shards)]
    scores = score(inputs, spec, job_plan, parts)
    result = finalise(inputs, spec, scores)
    results.stored_tables.save(result, folder)

`linkwright.core.artifacts` carries plans, parts and scores between processes. When only the level,
penalty, reward, bands, decisions or merge rules change, `load` and `finalise` on the saved scores are
enough.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pyarrow as pa

from linkwright.candidates import BLOCKERS
from linkwright.core.artifacts import Plan, ShardOutput
from linkwright.core.memory import check_room
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.scope import Scope
from linkwright.core.scores import SURE_FROM, Scores
from linkwright.core.spill import stacked_text, text_set_aside
from linkwright.decide.constraints import decide_by_rules, overruled, rules_of
from linkwright.decide.thresholds import Bands, check_bands, choose_bands
from linkwright.declarations import Registry
from linkwright.errors import InputError, LevelNotKept
from linkwright.evaluate.truth import labelled_pairs, listed_pairs, unknown_pairs
from linkwright.merge.columns import merged_columns
from linkwright.merge.survivorship import check_rules
from linkwright.methods import METHODS
from linkwright.methods.encoded import with_encoded_method
from linkwright.methods.saved import as_model_asks
from linkwright.metrics.defaults import with_metric_defaults
from linkwright.models.error_model import with_learned_edits
from linkwright.outputs.checks import check_outputs
from linkwright.progress import SILENT, Progress
from linkwright.resolution import as_spelt, with_kind_and_ids
from linkwright.results.result import Result
from linkwright.review.locate import place
from linkwright.rules.candidates import with_rules_checked
from linkwright.schema.reasons import log_lines
from linkwright.schema.schema import choose_columns, read_columns
from linkwright.sources.decisions import Decision
from linkwright.sources.edits import Edit
from linkwright.sources.fingerprints import fingerprints
from linkwright.sources.inputs import Inputs
from linkwright.spec import Choice, Spec
from linkwright.tables.ids import row_ids
from linkwright.tables.table import Table
from linkwright.update.returning_rows import returning_rows


def load(
    spec: Spec,
    *tables: Table,
    truth: Table | None = None,
    decisions: Sequence[Decision] = (),
    edits: Sequence[Edit] = (),
    suppression: Sequence[Table] = (),
) -> Inputs:
    """Check that the files suit the job and each other. `truth` comes from `evaluate.truth.read_truth`."""
    for table in tables:
        if not len(table):
            raise InputError(f"{table.name} has no rows.")
    spec = with_kind_and_ids(spec, tables)
    check_room(sum(map(len, tables)))
    own_ids = [row_ids(table, spec.id_of(at) or None) for at, table in enumerate(tables)]
    ids = stacked_text(own_ids) if own_ids[1:] else text_set_aside(own_ids[0])
    inputs = Inputs(tables, scope_of(spec, tuple(map(len, tables))), ids, vocabulary=spec.vocabulary)
    inputs = replace(inputs, edits=tuple(edits), suppression=tuple(suppression))
    if truth is not None:
        inputs = replace(inputs, truth=listed_pairs(truth, inputs), unknown=unknown_pairs(truth, inputs))
    elif spec.truth_column:
        inputs = replace(inputs, truth=labelled_pairs(spec.truth_column, inputs))
    return with_decisions(inputs, spec, decisions)


def with_decisions(inputs: Inputs, spec: Spec, decisions: Sequence[Decision]) -> Inputs:
    if not decisions:
        return inputs
    reviews = place(decisions, inputs, spec)
    return replace(
        inputs, reviews=reviews, same=reviews.having("same"), different=reviews.having("different")
    )


def scope_of(spec: Spec, sizes: tuple[int, ...]) -> Scope:
    """Return the scope of a job whose sources have so many rows."""
    sources = range(len(sizes))
    if spec.kind == "update":
        return Scope(sizes, (spec.merge_master, not spec.is_unique(1)))
    if len(sizes) == 2:  # A merge of two measures their duplicates by the partners that rows take.
        return Scope(sizes, tuple(spec.has_duplicates_in(source) for source in sources))
    return Scope(sizes, tuple(not spec.is_unique(source) for source in sources))


def named_rows(spec: Spec, *tables: Table) -> pa.Table:
    """Return each row's `source`, `id` and `#key`, by which `read_decisions` finds rows named by id."""
    inputs = load(spec, *tables)
    keys = fingerprints(inputs, with_kind_and_ids(spec, inputs.tables))
    source = pa.array(inputs.scope.names, pa.large_string()).take(inputs.scope.source)
    return pa.table({"source": source, "id": inputs.ids, "#key": keys})


def resolve_spec(inputs: Inputs, spec: Spec, progress: Progress = SILENT, *, fit: bool = True) -> Spec:
    """Return the spec that later steps need, with kind, ids, columns and parameters checked and filled in.

    The level stays open if it was, so that it goes on following the penalty and reward. A metric that
    learns is fitted here, unless `fit` is off because the inputs are only a sample.
    """
    spec = with_kind_and_ids(with_encoded_method(spec, inputs.tables), inputs.tables)
    method = METHODS[spec.method.name]
    if spec.model:
        spec = as_model_asks(inputs, spec)
    spec = spec.replace(
        method=_with_defaults(METHODS, spec.method),
        blocking=[_with_defaults(BLOCKERS, choice) for choice in spec.blocking],
        columns=[as_spelt(column, inputs, spec) for column in spec.columns],
    )
    for at, column in enumerate(spec.columns):
        if column in spec.columns[:at]:
            raise InputError(f"{column.label} is among the columns twice, which would count it double.")
    if method.columns is choose_columns and not spec.columns:
        choice = read_columns(inputs, spec)
        left_out = log_lines(choice.reasons, [table.name for table in inputs.tables])
        spec = spec.replace(columns=choice.columns, left_out=left_out)
    else:
        spec = spec.replace(columns=method.columns(inputs, spec))
    if not spec.columns:
        raise InputError(
            "There is no column to compare. Name the columns that say the same thing in each row."
        )
    if method.uses_metrics:
        spec = with_metric_defaults(spec, by_length=method.probabilities)
    method.check(inputs, spec)
    spec = with_rules_checked(inputs, spec)
    check_bands(inputs, spec)
    columns = merged_columns(inputs, spec)
    check_rules(inputs, columns)  # Now, and not after the work.
    check_outputs(inputs, spec, columns)
    return with_learned_edits(inputs, spec, lambda: _sure_pairs(inputs, spec, progress)) if fit else spec


def _sure_pairs(inputs: Inputs, spec: Spec, progress: Progress) -> Pairs:
    """Return the pairs of these rows that the automatic method is sure of, with no other settings."""
    about_rows = (
        "kind",
        "id_a",
        "id_b",
        "more_ids",
        "truth_column",
        "unique",
        "has_duplicates",
        "merge_master",
    )
    automatic = resolve_spec(inputs, Spec.parse({name: getattr(spec, name) for name in about_rows}))
    scores = _scores(inputs, automatic, progress)
    return Pairs(scores.left, scores.right)[scores.score >= SURE_FROM]


def plan(inputs: Inputs, spec: Spec, progress: Progress = SILENT) -> Plan:
    return METHODS[spec.method.name].plan(_for_model(inputs, spec), _down_to_kept(spec), progress)


def compare(spec: Spec, job_plan: Plan, shard: int, progress: Progress = SILENT) -> ShardOutput:
    return METHODS[spec.method.name].compare(_down_to_kept(spec), job_plan, shard, progress)


def score(
    inputs: Inputs, spec: Spec, job_plan: Plan, parts: Iterable[ShardOutput], progress: Progress = SILENT
) -> Scores:
    """Score the pairs and apply the rules. `parts` come in shard order, and are read once."""
    method = METHODS[spec.method.name]
    scores = method.score(_for_model(inputs, spec), _down_to_kept(spec), job_plan, parts, progress)
    return overruled(inputs, spec, scores, progress.part(1, 1))


def finalise(
    inputs: Inputs,
    spec: Spec,
    scores: Scores,
    timings: Mapping[str, float] | None = None,
    progress: Progress = SILENT,
    *,
    bands: Bands | None = None,
) -> Result:
    """Choose the cut-off, decide each pair and form entities. `timings` are the earlier steps' seconds.

    Raises `LevelNotKept` if the cut-off lies below the pairs that `scores` holds. A part of a job is given
    the `bands` that were chosen for the whole.
    """
    started = time.perf_counter()
    progress.advance(0, "Grouping rows")
    bands = bands or choose_bands(inputs, spec, scores)
    always, never = rules_of(inputs, spec, progress.part(0, 0))
    returning = returning_rows(inputs, spec, scores, bands.lowest(bands.level), never.met)
    decided = decide_by_rules(inputs, spec, scores, bands, (always, never), returning)
    progress.advance(1, "Grouping rows")
    seconds = {**(timings or {}), "conclude": time.perf_counter() - started}
    return Result(inputs, spec, scores, bands, decided, seconds)


def run(
    inputs: Inputs,
    spec: Spec,
    progress: Progress = SILENT,
    timings: Mapping[str, float] | None = None,
    scores: Scores | None = None,
) -> Result:
    """Take every step from `resolve_spec` to `finalise` in this process.

    The `scores` of an earlier run save comparing, if only its decisions or `AFTER_SCORING` settings differ.
    Either way, the pairs are scored again if the cut-off turns out to lie below those that were kept.
    """
    started, seconds = time.perf_counter(), dict(timings or {})
    progress.advance(0, "Looking at the columns")
    spec = resolve_spec(inputs, spec, progress.part(0, 0))
    while True:
        if scores is None:
            scores = _scores(inputs, spec, progress.part(0, 0.95))
            seconds["compare"] = time.perf_counter() - started
        try:
            return finalise(inputs, spec, scores, seconds, progress.part(0.95, 1))
        except LevelNotKept as short:
            spec, scores = keeping_more(spec, short), None


def keeping_more(spec: Spec, short: LevelNotKept) -> Spec:
    """Return the spec to run again when too few pairs were kept. Raise `short` if that was tried already."""
    if spec.keep_from is not None and spec.keep_from <= short.level:
        raise short
    return spec.replace(keep_from=short.level)


def milestones(spec: Spec) -> tuple[float, float]:
    """Return the shares of a job's work that are done after planning and after comparing."""
    # A model with probabilities spends about as long choosing pairs and learning as it does comparing.
    return (0.4, 0.7) if METHODS[spec.method.name].probabilities else (0.03, 0.97)


def _scores(inputs: Inputs, spec: Spec, progress: Progress) -> Scores:
    planned, compared = milestones(spec)
    job_plan = plan(inputs, spec, progress.part(0, planned))
    comparing, shards = progress.part(planned, compared), job_plan.shards
    parts = (compare(spec, job_plan, n, comparing.part(n / shards, (n + 1) / shards)) for n in range(shards))
    return score(inputs, spec, job_plan, parts, progress.part(compared, 1))


def _for_model(inputs: Inputs, spec: Spec) -> Inputs:
    """Return the inputs with only those decisions that the model may learn from."""
    if spec.learn or METHODS[spec.method.name].supervised(spec):
        return replace(
            inputs, same=inputs.reviews.labels("same"), different=inputs.reviews.labels("different")
        )
    return replace(inputs, same=NO_PAIRS, different=NO_PAIRS)


def _down_to_kept(spec: Spec) -> Spec:
    """Return the spec with the lowest level that is needed, since a method keeps the pairs from there up."""
    levels = [level for level in (spec.level, spec.review_from, spec.keep_from) if level is not None]
    return spec.replace(level=min(levels, default=None))


def _with_defaults(registry: Registry, choice: Choice) -> Choice:
    return Choice(name=choice.name, parameters=registry[choice.name].settings(choice))
