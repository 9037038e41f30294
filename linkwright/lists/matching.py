"""Finding the entities that records would belong to, without adding them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.cluster.group_score import GroupScorer
from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.groups import Groups
from linkwright.core.pairs import Pairs
from linkwright.core.threads import on_this_thread, slices
from linkwright.encode.placeholders import anonymous_rows
from linkwright.errors import InputError
from linkwright.lists import records as stored
from linkwright.lists import sql
from linkwright.lists.answers import Match, Reason
from linkwright.lists.catalogues import best_partners, is_worth_merging
from linkwright.lists.loading import record_table
from linkwright.lists.mapping import lone_name_part, mapped
from linkwright.lists.model import Standardised
from linkwright.lists.records import NO_RECORDS, Records, checked_ids
from linkwright.lists.regrouping import MAX_CANDIDATES
from linkwright.lists.settings import NO_COLUMNS, Settings, Source
from linkwright.lists.source_columns import as_source
from linkwright.lists.state import State
from linkwright.models.mixture.explain import explain_outcomes
from linkwright.models.mixture.train import Scorer
from linkwright.progress import SILENT, Progress
from linkwright.rules.candidates import FORCED_ODDS, JobRules
from linkwright.schema.meanings import NAME_PARTS
from linkwright.tables.cells import TEXT, text, whole
from linkwright.tables.table import Table

_QUERY = "\0"  # The name of the source that the matched rows stand in. No stored one can have it.
_MIN_SHOWN = 1e-4  # The probability below which an entity is no candidate.
_ROWS_AT_ONCE = 10_000
_MAX_LAYOUTS = 200
_layouts: dict[tuple[object, ...], tuple[Settings, Settings]] = {}


@dataclass(frozen=True)
class _Fits:
    """Rows with the entities that they may belong to. The arrays have an item for each such pair."""

    records: Records  # Those of the entities. In `scorer`, the matched rows come after them.
    scorer: Scorer
    row: np.ndarray  # Ascending. A row's likeliest entity comes first.
    closest: np.ndarray  # The entity's record that is most like the row.
    outcomes: np.ndarray  # How those two compare.
    probability: np.ndarray
    decision: np.ndarray


@on_this_thread()
def match(state: State, record: Mapping[str, Any], limit: int) -> list[Match]:
    table = record_table(record, blanks=False)
    fits = _fits(state, _with_record_source(state, table), table) if state.settings.fit else None
    if fits is None:
        return []
    found, columns = [], state.settings.spec.columns
    query = np.array([len(fits.records)], np.int32)
    for at, closest in enumerate(fits.records[fits.closest[: max(limit, 0)]].shown(state.settings)):
        own, probability = slice(at, at + 1), float(fits.probability[at])
        told = explain_outcomes(
            fits.scorer, columns, fits.closest[own], query, fits.outcomes[own], probability
        )
        reasons = [Reason(name, words, float(weight)) for name, words, weight in told.steps]
        found.append(
            Match(closest.entity_id, probability, str(fits.decision[at]), closest, reasons, told.sentence)
        )
    return found


def match_table(state: State, table: Table, id_column: str | None, progress: Progress) -> pa.Table:
    ids = checked_ids(table, id_column)
    entity = np.full(len(table), "", object)
    probability, decision = np.zeros(len(table)), np.full(len(table), "no link", object)
    for start, fits in _fits_in_parts(state, table, id_column, progress):
        rows, best = np.unique(fits.row, return_index=True)
        probability[start + rows], decision[start + rows] = fits.probability[best], fits.decision[best]
        best = best[fits.decision[best] != "no link"]
        entity[start + fits.row[best]] = fits.records.column("entity").take(fits.closest[best]).to_pylist()
    if is_worth_merging(state, len(table)) and not state.settings.spec.never_link:
        rows, partners, scores = _merged(state, table, id_column)
        is_new = decision[rows] != "link"
        rows = rows[is_new]
        entity[rows], probability[rows], decision[rows] = partners[is_new], scores[is_new], "link"
    columns = ids, pa.array(entity, TEXT), probability.round(6), pa.array(decision, TEXT)
    return pa.table(columns, ["id", "entity_id", "probability", "decision"])


def _merged(state: State, table: Table, id_column: str | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows that a merge with the list's largest source links, with entity ids and scores."""
    settings = _with_query_source(state, table, id_column)
    records = stored.selected(state.connection, sql.records.select()).in_order(state.settings)
    tables = [*records.tables(state.settings), _as_query(settings, table)]
    inputs = settings.inputs(tables, pa.concat_arrays([records.column("id"), checked_ids(table, id_column)]))
    two = [int(records.sizes(state.settings).argmax()), len(tables) - 1]
    pairs, scores = best_partners(inputs, settings.spec, two, SILENT)
    return pairs.right - len(records), records.column("entity").take(pairs.left).to_numpy(False), scores


def _as_query(settings: Settings, table: Table) -> Table:
    """Return the table with the columns of the last source, which stands for the matched rows."""
    source = settings.sources[-1]
    return source.with_parts(Table(table.name, table.cells.rename_columns(source.columns)))


def _fits_in_parts(
    state: State, table: Table, id_column: str | None, progress: Progress
) -> Iterator[tuple[int, _Fits]]:
    if not (state.settings.fit and len(table)):
        return
    settings = _with_query_source(state, table, id_column)
    for part in slices(len(table), _ROWS_AT_ONCE):
        progress.advance(part.start / len(table), "Matching rows")
        if fits := _fits(state, settings, replace(table, cells=table.cells[part])):
            yield part.start, fits


def _with_record_source(state: State, table: Table) -> Settings:
    """Do as `_with_query_source` does, only once for each set of columns."""
    key = state.settings.fit, *table.columns
    settings, extended = _layouts.get(key, (None, None))
    if extended is None or settings is not state.settings:
        if len(_layouts) >= _MAX_LAYOUTS:
            _layouts.clear()
        extended = _with_query_source(state, table, None)
        _layouts[key] = state.settings, extended
    return extended


def _with_query_source(state: State, table: Table, id_column: str | None) -> Settings:
    """Return the settings with the table as one more source."""
    mappings = (each.renamed for each in state.settings.sources if each.renamed)
    renamed = next((mapping for mapping in mappings if all(map(table.find, mapping))), None)
    source, table = as_source(Source(name=_QUERY), table, id_column, renamed)
    settings = mapped(state.settings, source, state.counters.records, table)
    compared, last = settings.spec.columns, len(settings.sources) - 1
    if not (any(column.names_in(last) for column in compared) or settings.spec.always_link):
        names = ", ".join(column.label for column in compared)
        raise InputError(f"{table.name} has none of the columns that this list compares: {names}.")
    return settings


def _fits(state: State, settings: Settings, table: Table) -> _Fits | None:
    model, table = state.model, _as_query(settings, table)
    ids, has_rules = pa.repeat(text(""), len(table)), settings.spec.always_link or settings.spec.never_link
    # Only rules look at the columns of a source with no rows.
    others = NO_RECORDS.tables(state.settings) if has_rules else [NO_COLUMNS] * len(state.settings.sources)
    queries = model.standardised(settings.inputs([*others, table], ids), settings.spec)
    queries = _with_lone_names(queries, settings, table)
    rows, numbers = state.index.lookup(model.key_hashes(queries), MAX_CANDIDATES)
    records = stored.with_their_entities(state.connection, numbers).in_order(state.settings)
    if not len(records):
        return None
    count = len(records)
    scorer = model.scorer(
        model.unpacked(pa.concat_arrays([records.column("standard"), queries.packed()])), anonymous_too=True
    )
    entity = records.column("entity").dictionary_encode().indices.to_numpy()
    entities, found = entity.max() + 1, records.rows_of(numbers)
    groups = Groups.of(np.concatenate([entity, entities + np.arange(len(table))]))
    keys = np.unique(rows[found >= 0] << 32 | entity[found[found >= 0]])
    row, home = keys >> 32, keys & 0xFFFFFFFF
    # As in clustering, a row is likelier to come from a large entity, and its rivals share its probability.
    odds = GroupScorer(scorer).odds(groups, home, entities + row) * groups.sizes[home]
    if has_rules:
        tables = [*records.tables(state.settings), table]
        inputs = settings.inputs(tables, pa.concat_arrays([records.column("id"), ids]))
        rules, own = JobRules.of(inputs, settings.spec), len(tables) - 1
        rules = JobRules(rules.always.also_for(own), rules.never.also_for(own))
        odds = _ruled(rules, groups.cross(home, entities + row), odds)
    probability = odds / (1 + np.bincount(row, odds))[row]
    order = np.lexsort((-probability, row))
    order = order[probability[order] >= _MIN_SHOWN]
    row, home, probability, is_forced = (
        row[order],
        home[order],
        probability[order],
        odds[order] >= FORCED_ODDS,
    )

    left, right, origin = groups.cross(home, entities + row, MAX_CANDIDATES)
    outcomes = scorer.comparer.outcomes(left, right)
    by_likeness = np.lexsort((-scorer.model.pair_odds(outcomes, left, right, scorer.bins), origin))
    best = by_likeness[origin.searchsorted(np.arange(len(row)))]
    is_link = probability >= (np.inf if model.level is None else model.level)
    if model.fitted.ignores_anonymous_rows:  # A job links no row that could be anybody.
        is_anonymous = anonymous_rows(scorer.comparer.fields)
        is_link &= is_forced | ~(is_anonymous[count + row] | is_anonymous[left[best]])
    is_doubtful = probability >= (np.inf if model.review_from is None else model.review_from)
    decision = np.where(is_link, "link", np.where(is_doubtful, "review", "no link"))
    return _Fits(records, scorer, row, left[best], outcomes[best], probability, decision)


def _with_lone_names(queries: Standardised, settings: Settings, table: Table) -> Standardised:
    """Take a surname that was given alone for one, where the parser of whole names could only guess."""
    fields, last = list(queries.fields), len(settings.sources) - 1
    for place, column in enumerate(settings.spec.columns):
        if part := lone_name_part(column, last):
            values = part.standardise(whole(table.column(column.names_in(last)[0])))
            for at, field in enumerate(fields):
                if field.column == place and field.type.meaning in NAME_PARTS:
                    own = EncodedColumn.of(values).blanked(
                        part.is_placeholder(values) | (not field.type.is_like(part))
                    )
                    fields[at] = replace(field, values=own.values, codes=own.codes)
    return replace(queries, fields=fields)


def _ruled(
    rules: JobRules, crossed: tuple[np.ndarray, np.ndarray, np.ndarray], odds: np.ndarray
) -> np.ndarray:
    """Return the odds of rows with entities, where a rule about any of an entity's records overrules them."""
    left, right, origin = crossed
    never, always = (
        np.bincount(origin, each.met(Pairs(left, right)), len(odds)) > 0
        for each in (rules.never, rules.always)
    )
    return np.select([never, always], [0, FORCED_ODDS], odds)
