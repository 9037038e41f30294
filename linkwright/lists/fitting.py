"""Fitting a list's model to all its records, and grouping them, just as a job does."""

from dataclasses import replace

import numpy as np

from linkwright import pipeline
from linkwright.assign.whole_rows import short_texts
from linkwright.assign.within_source import seem_unique
from linkwright.core.keys import packed
from linkwright.core.pairs import Pairs
from linkwright.lists import records as stored
from linkwright.lists import sql
from linkwright.lists.bulk import rewrite
from linkwright.lists.catalogues import with_best_partners
from linkwright.lists.decisions import Decisions
from linkwright.lists.grouping import Grouping
from linkwright.lists.key_index import StoredIndex, entries_of
from linkwright.lists.lookup_keys import chosen_keys, rule_keys
from linkwright.lists.mapping import MIN_SAMPLE_ROWS, by_headers, mapped
from linkwright.lists.model import ListModel, Standardised
from linkwright.lists.ranking import strengths
from linkwright.lists.records import Records
from linkwright.lists.settings import Settings
from linkwright.lists.state import State
from linkwright.models.mixture.fitted import FittedPipeline, model_fields
from linkwright.progress import SILENT, Progress
from linkwright.results.result import Result
from linkwright.schema.schema import Schema, read_columns

_MAX_DECOYS = 2000


def renew(state: State) -> None:
    """Make the standard forms, the keys and the model afresh from the records' cells. No entity changes."""
    records = stored.selected(state.connection).in_order(state.settings)
    records = fit(state, records, SILENT, keep_columns=True).records
    rewrite(state.connection, sql.records, records.table)
    state.save()


def fit(state: State, records: Records, progress: Progress, *, keep_columns: bool = False) -> Grouping:
    """Fit a model to records that are `in_order`, and store it with the index of their keys.

    Return the records with their standard forms, clustered by that model.
    """
    if not len(records):
        state.store_model(None)
        state.connection.execute(sql.buckets.delete())
        return Grouping.alone(records)
    settings = state.settings
    progress.advance(0, "Looking at the columns")
    if settings.chooses_columns and not keep_columns:
        settings = _with_columns_chosen(records, settings)
    inputs = Decisions.all(state).added_to(records.inputs(settings), records, settings)
    result = pipeline.run(inputs, settings.job_spec, progress.part(0.05, 0.8))
    columns = result.spec.columns  # Their types and orders are now resolved.
    orders = result.spec.rule_date_orders
    state.settings = settings = settings.replace(
        spec=settings.spec.replace(columns=columns, rule_date_orders=orders)
    )

    progress.advance(0.8, "Indexing the records")
    described, prepared = result.scores.model, result.scores.prepared
    assert prepared is not None
    fields = model_fields(described, inputs, Schema(columns))
    standard = Standardised(fields, rule_keys(inputs, settings.spec))
    fitted = FittedPipeline.of_fields(described, fields, prepared)
    model = ListModel(
        fitted=fitted,
        keys=chosen_keys(fields),
        rules=len(standard.rule_keys),
        index_bits=0,
        level=result.bands.level,
        review_from=result.bands.review_from,
        nearly_unique=_nearly_unique(result),
        texts=short_texts(fields),
        decoys=[],
    )
    entries = entries_of(model.key_hashes(standard), records.numbers)
    state.model = replace(model, index_bits=StoredIndex.bits_for(len(entries)))
    state.index.rebuild(entries)

    grouping = Grouping.of(records.having(standard=standard.packed()), result.decided)
    if fitted.model.layout.is_about_titles:
        grouping = replace(grouping, cluster=with_best_partners(result, progress.part(0.85, 1)))
    if settings.unique == (True,):
        grouping = Grouping.alone(grouping.records)
    state.store_model(replace(state.model, decoys=_decoys(state, grouping)))
    return grouping


def _decoys(state: State, grouping: Grouping) -> list[float]:
    """Return, for a sample of things, the strength of the best candidate outside each one's own cluster."""
    records, cluster = grouping.records, grouping.cluster
    if state.model.name_field is None:
        return []
    sample = np.linspace(0, len(records) - 1, min(len(records), _MAX_DECOYS), dtype=np.int64)
    asking, numbers = state.candidates(records[sample])
    pairs = Pairs(sample[asking], records.rows_of(numbers))
    pairs = pairs[cluster[pairs.left] != cluster[pairs.right]]
    best = np.zeros(len(records))
    if len(pairs):
        items, item = np.unique(packed(pairs.left, cluster[pairs.right]), return_inverse=True)
        near, ends = np.unique(np.stack([pairs.left, pairs.right]), return_inverse=True)
        scorer = state.model.scorer(records[near].column("standard"), anonymous_too=True)
        row = items >> 32
        np.maximum.at(best, row, strengths(state.model, scorer, Pairs(*ends.astype(np.int32)), item, row))
    return np.sort(best[sample]).round(4).tolist()


def _with_columns_chosen(records: Records, settings: Settings) -> Settings:
    """Choose as a job does, from the sources that have enough rows to tell. The rest go by their headers."""
    sizes = dict.fromkeys(settings.names, 0) | records.by_source
    sources = [source.replace(splits=()) for source in settings.sources]
    settings = settings.replace(sources=sources, spec=settings.spec.replace(columns=()))
    columns = by_headers(settings, sizes) if len(records) < MIN_SAMPLE_ROWS else ()
    if not columns:
        columns = read_columns(records.inputs(settings), settings.spec).columns
    settings = settings.replace(spec=settings.spec.replace(columns=columns))
    for source in sources:
        if sizes[source.name] < MIN_SAMPLE_ROWS:
            settings = mapped(settings, source, sizes)
    return settings


def _nearly_unique(result: Result) -> list[bool]:
    """Return which sources the job took to have next to no duplicates."""
    scores, scope = result.scores, result.inputs.scope
    if len(scope.sizes) == 1 or scores.probability is None:
        return [False] * len(scope.sizes)
    probability = np.minimum(np.nan_to_num(scores.probability), 1 - 1e-9)
    seeming = seem_unique(Pairs(scores.left, scores.right), probability / (1 - probability), scope)
    return [bool(seems) and not result.spec.has_duplicates_in(at) for at, seems in enumerate(seeming)]
