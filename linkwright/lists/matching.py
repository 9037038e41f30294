"""Finding the entities that records would belong to, without adding them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.pairs import Pairs
from linkwright.core.threads import on_this_thread, slices
from linkwright.errors import InputError
from linkwright.lists import records as stored
from linkwright.lists.answers import Match, Reason
from linkwright.lists.catalogues import best_partners, has_enough_rivals
from linkwright.lists.key_index import MAX_CANDIDATES
from linkwright.lists.loading import record_table
from linkwright.lists.mapping import lone_name_part, mapped
from linkwright.lists.model import ListModel, Standardised
from linkwright.lists.ranking import PairRules, Ranking, rank_entities
from linkwright.lists.records import NO_RECORDS, Records, checked_ids
from linkwright.lists.settings import NO_COLUMNS, Settings, Source
from linkwright.lists.source_columns import as_source
from linkwright.lists.state import State
from linkwright.models.mixture.explain import explain_outcomes
from linkwright.models.mixture.train import Scorer
from linkwright.progress import SILENT, Progress
from linkwright.rules.candidates import JobRules
from linkwright.schema.meanings import NAME_PARTS
from linkwright.tables.cells import TEXT, text, whole
from linkwright.tables.table import Table

_QUERY = "\0"  # The name of the source that the matched rows stand in. No stored one can have it.
_TIED = "Another group fits about as well, so this can't tell which of them it is."
_BREAKS_TIE = 0.75  # A merge is this sure of a tied row where the rival has a partner of its own.
_ROWS_AT_ONCE = 10_000
_MAX_LAYOUTS = 200
_layouts: dict[tuple[object, ...], tuple[Settings, Settings]] = {}


@dataclass(frozen=True)
class _Lookup:
    records: Records  # Those of the candidate entities. In the scorer, the matched rows come after them.
    scorer: Scorer
    ranking: Ranking


@on_this_thread()
def match(state: State, record: Mapping[str, Any], limit: int = 5) -> list[Match]:
    """Return the entities that a record may belong to, best first. Nothing is stored."""
    table = record_table(record, blanks=False)
    lookup = (
        _look_up(state, state.model, _with_record_source(state, table), table) if state.settings.fit else None
    )
    if lookup is None:
        return []
    ranking, columns, found = lookup.ranking, state.settings.spec.columns, []
    for at, closest in enumerate(lookup.records[ranking.closest[: max(limit, 0)]].shown(state.settings)):
        own, probability = slice(at, at + 1), float(ranking.probability[at])
        told = explain_outcomes(
            lookup.scorer, columns, ranking.closest[own], ranking.row[own], ranking.outcomes[own], probability
        )
        reasons = [Reason(name, words, float(weight)) for name, words, weight in told.steps]
        decision, is_tied = str(ranking.decision[at]), bool(ranking.is_tied[at])
        sentence = _TIED if is_tied else told.sentence
        found.append(Match(closest.entity_id, probability, decision, is_tied, closest, reasons, sentence))
    return found


def match_table(state: State, table: Table, id_column: str | None, progress: Progress) -> pa.Table:
    ids, probability = checked_ids(table, id_column), np.zeros(len(table))
    entity, tied_with, decision = (np.full(len(table), default, object) for default in ("", "", "no link"))
    if state.settings.fit and len(table):
        settings = _with_query_source(state, table, id_column)
        is_merged = (
            state.model.decoys and has_enough_rivals(state, len(table)) and not settings.spec.never_link
        )
        # A merge measures margins from both sides, which is better than a lookup can.
        model = replace(state.model, decoys=[]) if is_merged else state.model
        for part in slices(len(table), _ROWS_AT_ONCE):
            progress.advance(part.start / len(table), "Matching rows")
            if lookup := _look_up(state, model, settings, replace(table, cells=table.cells[part])):
                ranking = lookup.ranking
                row = part.start + ranking.row - len(lookup.records)
                found = lookup.records.column("entity").take(ranking.closest).to_numpy(False)
                is_first = np.diff(row, prepend=-1) > 0
                best = is_first & (ranking.decision != "no link")
                entity[row[best]], decision[row[best]] = found[best], ranking.decision[best]
                probability[row[is_first]] = ranking.probability[is_first]
                rivals = np.flatnonzero(ranking.is_tied & ~is_first)
                rows, likeliest = np.unique(row[rivals], return_index=True)
                tied_with[rows] = found[rivals[likeliest]]
        if is_merged:
            rows, partners, scores = _merged(state, settings, table, ids)
            is_new = (decision[rows] != "link") & ((tied_with[rows] == "") | (scores >= _BREAKS_TIE))
            rows = rows[is_new]
            entity[rows], probability[rows], decision[rows] = partners[is_new], scores[is_new], "link"
            tied_with[rows] = ""
    texts = [pa.array(each, TEXT) for each in (entity, decision, tied_with)]
    columns = ids, texts[0], probability.round(6), *texts[1:]
    return pa.table(columns, ["id", "entity_id", "probability", "decision", "tied_with"])


def _merged(
    state: State, settings: Settings, table: Table, ids: pa.Array
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows that a merge with the list's largest source links, with entity ids and scores."""
    records = stored.selected(state.connection).in_order(state.settings)
    tables = [*records.tables(state.settings), _as_query(settings, table)]
    inputs = settings.inputs(tables, pa.concat_arrays([records.column("id"), ids]))
    two = [int(records.sizes(state.settings).argmax()), len(tables) - 1]
    pairs, scores = best_partners(inputs, settings.spec, two, SILENT)
    return pairs.right - len(records), records.column("entity").take(pairs.left).to_numpy(False), scores


def _as_query(settings: Settings, table: Table) -> Table:
    """Return the table with the columns of the last source, which stands for the matched rows."""
    source = settings.sources[-1]
    return source.with_parts(Table(table.name, table.cells.rename_columns(source.columns)))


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


def _look_up(state: State, model: ListModel, settings: Settings, table: Table) -> _Lookup | None:
    """Rank the entities of the table's candidates, if it has any. It is the last source of the `settings`."""
    table = _as_query(settings, table)
    ids, has_rules = pa.repeat(text(""), len(table)), settings.spec.always_link or settings.spec.never_link
    # Only rules look at the columns of a source with no rows.
    others = NO_RECORDS.tables(state.settings) if has_rules else [NO_COLUMNS] * len(state.settings.sources)
    queries = model.standardised(settings.inputs([*others, table], ids), settings.spec)
    queries = _with_lone_names(queries, settings, table)
    rows, numbers = state.index.lookup(model.key_hashes(queries), MAX_CANDIDATES)
    records = stored.with_their_entities(state.connection, numbers).in_order(state.settings)
    if not len(records):
        return None
    scorer = model.scorer(
        pa.concat_arrays([records.column("standard"), queries.packed()]), anonymous_too=True
    )
    entity, partners = records.entity_numbers, records.rows_of(numbers)
    entity = np.r_[entity, entity.max() + 1 + np.arange(len(table))]
    is_query = np.arange(len(entity)) >= len(records)
    candidates = Pairs(len(records) + rows, partners)[partners >= 0]
    constraints = _rules(state, settings, records, table) if has_rules else None
    return _Lookup(records, scorer, rank_entities(model, scorer, entity, is_query, candidates, constraints))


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


def _rules(state: State, settings: Settings, records: Records, table: Table) -> PairRules:
    """Return the list's rules, for these records followed by the table's rows."""
    tables = [*records.tables(state.settings), table]
    inputs = settings.inputs(tables, pa.repeat(text(""), len(records) + len(table)))
    rules, own = JobRules.of(inputs, settings.spec), len(tables) - 1
    never, always = rules.never.also_for(own), rules.always.also_for(own)
    return lambda pairs: (never.met(pairs), always.met(pairs))
