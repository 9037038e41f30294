"""Fitting a list's model to all its records, and grouping them, just as a job does."""

from dataclasses import dataclass, replace
from importlib.metadata import version

import numpy as np
import pyarrow as pa

from linkwright import pipeline
from linkwright.assign.within_source import seem_unique
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.scope import Scope
from linkwright.lists.catalogues import with_best_partners
from linkwright.lists.decisions import Decisions
from linkwright.lists.grouping import Grouping
from linkwright.lists.key_index import KeyIndex, entries_of
from linkwright.lists.lookup_keys import chosen_keys
from linkwright.lists.mapping import MIN_TELLING_ROWS, by_headers, mapped
from linkwright.lists.model import ListModel, Standardised
from linkwright.lists.records import Records
from linkwright.lists.rule_keys import rule_keys
from linkwright.lists.settings import Settings
from linkwright.models.mixture.fitted import FittedPipeline, model_fields
from linkwright.progress import Progress
from linkwright.results.result import Result
from linkwright.schema.schema import Schema, read_columns
from linkwright.sources.inputs import Inputs
from linkwright.tables.cells import TEXT
from linkwright.tables.table import Table

RELEASE = version("linkwright")


@dataclass(frozen=True)
class Fit:
    settings: Settings  # With the columns that were chosen.
    model: ListModel
    grouping: Grouping  # Its records have their standard forms.
    entries: np.ndarray  # Of the index of keys.


def fit(records: Records, settings: Settings, decisions: Decisions, progress: Progress) -> Fit:
    """Fit to records that are `in_order`."""
    progress.advance(0, "Looking at the columns")
    if settings.chooses_columns:
        settings = _with_columns_chosen(records, settings)
    inputs = decisions.added_to(records.inputs(settings), records, settings)
    padded, rows = with_no_source_empty(inputs)
    result = pipeline.run(padded, settings.job_spec, progress.part(0.05, 0.8))
    columns = result.spec.columns  # Their types and orders are now settled.
    orders = result.spec.rule_date_orders
    settings = settings.replace(spec=settings.spec.replace(columns=columns, rule_date_orders=orders))

    progress.advance(0.8, "Indexing the records")
    described, prepared = result.scores.model, result.scores.prepared
    assert prepared is not None
    standard = Standardised(
        model_fields(described, inputs, Schema(columns)), rule_keys(inputs, settings.spec)
    )
    prepared = prepared if padded is inputs else prepared.take(rows)
    fitted = FittedPipeline.of_fields(described, standard.fields, prepared)
    bands = result.bands
    model = ListModel(
        fitted,
        [],
        len(standard.rule_keys),
        0,
        bands.level,
        bands.review_from,
        _nearly_unique(result),
        RELEASE,
    )
    model = replace(model, keys=chosen_keys(standard.fields))
    entries = entries_of(model.key_hashes(standard), records.numbers)
    model = replace(model, index_bits=KeyIndex.bits_for(len(entries)))
    grouping = Grouping.of(records.having(standard=standard.packed()), result.decided)
    if fitted.model.layout.is_about_titles:
        grouping = replace(grouping, cluster=with_best_partners(result, progress.part(0.85, 1)))
    grouping = _of_real_rows(grouping, rows)
    if settings.unique == (True,):
        grouping = replace(grouping, cluster=np.arange(len(rows)), doubts=NO_PAIRS, probability=np.empty(0))
    return Fit(settings, model, grouping, entries)


def _with_columns_chosen(records: Records, settings: Settings) -> Settings:
    """Choose as a job does, from the sources that have enough rows to tell. The rest go by their headers."""
    sizes = dict.fromkeys(settings.names, 0) | records.by_source
    sources = [source.replace(splits=()) for source in settings.sources]
    settings = settings.replace(sources=sources, spec=settings.spec.replace(columns=()))
    columns = by_headers(settings, sizes) if len(records) < MIN_TELLING_ROWS else ()
    if not columns:
        padded, _ = with_no_source_empty(records.inputs(settings))
        columns = read_columns(padded, settings.spec).columns
    settings = settings.replace(spec=settings.spec.replace(columns=columns))
    for source in sources:
        if sizes[source.name] < MIN_TELLING_ROWS:
            settings = mapped(settings, source, sizes)
    return settings


def with_no_source_empty(inputs: Inputs) -> tuple[Inputs, np.ndarray]:
    """Give each empty source a blank row, since a job takes no empty file. Also return the real rows."""
    scope = inputs.scope
    if all(scope.sizes):
        return inputs, np.arange(scope.rows, dtype=np.int32)
    blank = pa.array([""], TEXT)
    tables = tuple(
        table
        if len(table)
        else Table(table.name, pa.table(dict.fromkeys([*table.columns, ""], blank)).drop_columns(""))
        for table in inputs.tables
    )
    shift = np.cumsum(np.array(scope.sizes) == 0)
    rows = (np.arange(scope.rows) + shift[scope.source]).astype(np.int32)
    ids = [inputs.ids[scope.rows_of(at)] if size else blank for at, size in enumerate(scope.sizes)]

    def moved(pairs: Pairs) -> Pairs:
        return Pairs(rows[pairs.left], rows[pairs.right])

    padded = replace(
        inputs,
        tables=tables,
        scope=Scope(tuple(map(len, tables)), scope.within),
        ids=pa.concat_arrays(ids),
        same=moved(inputs.same),
        different=moved(inputs.different),
        reviews=replace(inputs.reviews, rows=rows[inputs.reviews.rows], pairs=moved(inputs.reviews.pairs)),
    )
    return padded, rows


def _of_real_rows(grouping: Grouping, rows: np.ndarray) -> Grouping:
    """Return a grouping without the blank rows, which link with nothing."""
    if len(rows) == len(grouping.cluster):
        return grouping
    is_real = np.isin(grouping.doubts.left, rows) & np.isin(grouping.doubts.right, rows)
    doubts, reviewed = (
        Pairs(rows.searchsorted(pairs.left), rows.searchsorted(pairs.right))
        for pairs in (grouping.doubts[is_real], grouping.reviewed)
    )
    cluster = np.unique(grouping.cluster[rows], return_inverse=True)[1]
    return Grouping(grouping.records, cluster, doubts, grouping.probability[is_real], reviewed)


def _nearly_unique(result: Result) -> list[bool]:
    """Return which sources the job took to have next to no duplicates."""
    scores, scope = result.scores, result.inputs.scope
    if len(scope.sizes) == 1 or scores.probability is None:
        return [False] * len(scope.sizes)
    probability = np.minimum(np.nan_to_num(scores.probability), 1 - 1e-9)
    seeming = seem_unique(Pairs(scores.left, scores.right), probability / (1 - probability), scope)
    return [bool(seems) and not result.spec.has_duplicates_in(at) for at, seems in enumerate(seeming)]
