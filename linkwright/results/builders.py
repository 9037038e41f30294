"""Which tables a result has, and the function that builds each. `results.stored_tables` describes them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from linkwright.evaluate.costs import cheapest_actions
from linkwright.evaluate.stats import estimated_stats, job_stats
from linkwright.outputs.merge_plan import merge_plan_table, survivors
from linkwright.results import entity_tables, row_tables
from linkwright.results.link_rates import judged_by_sample, link_rates_table
from linkwright.results.pair_tables import best_first, draws_table, pair_table
from linkwright.review.questions import questions
from linkwright.review.queue import most_useful_first
from linkwright.review.suggestions import suggestions_table
from linkwright.sources.decisions import decisions_table
from linkwright.sources.edits import edits_table
from linkwright.tables.cells import words_at

if TYPE_CHECKING:
    from linkwright.results.result import Result


def table_builders(result: "Result") -> dict[str, Callable[[], pa.Table]]:
    inputs, spec, scores, decided = result.inputs, result.spec, result.scores, result.decided

    def pairs(positions: np.ndarray) -> pa.Table:
        more = {}
        if spec.actions:
            best = cheapest_actions(
                spec.actions, result.probabilities[positions], decided.decision[positions]
            )
            more["action"] = words_at(["", *(action.name for action in spec.actions)], best + 1)
        return pair_table(inputs, scores, decided, positions, more)

    def merged() -> pa.Table:
        table = entity_tables.merged_table(inputs, decided, result.entity_ids, result.filled)
        if result.counted_rows:
            table = result.counted_rows.added_to(table, decided.entity)
        return result.outputs.marked(table) if inputs.suppression else table

    def asked() -> pa.Table:
        found = questions(inputs, spec, scores, decided, result.bands)
        table = pairs(found.pair)
        return pa.table([*table.columns, *found.columns.values()], [*table.column_names, *found.columns])

    def decisions() -> pa.Table:
        one, other = inputs.reviews.rows.T
        return decisions_table(result.decisions).append_column("#a", [one]).append_column("#b", [other])

    def link_rates() -> pa.Table:
        checked = judged_by_sample(scores, result.sample, result.sample_answers)
        return link_rates_table(inputs, spec, scores, decided, result.unmatched, checked)

    def unmatched(source: int) -> pa.Table:
        return inputs.tables[source].cells.filter(result.unmatched[inputs.scope.rows_of(source)])

    def original(source: int) -> pa.Table:
        entity = decided.entity[inputs.scope.rows_of(source)]
        return row_tables.original_table(inputs.tables[source], result.entity_ids.take(entity))

    def merge_plan() -> pa.Table:
        keep = survivors(inputs, spec, decided, result.merged_columns)
        has_probabilities = result.bands.probabilities or inputs.truth is not None
        probability = result.probabilities if has_probabilities else None
        return merge_plan_table(inputs, scores, decided, result.entity_ids, keep, probability)

    builders: dict[str, Callable[[], pa.Table]] = {
        "links": lambda: pairs(best_first(decided)),
        "entities": lambda: entity_tables.entities_table(inputs, decided, result.entity_ids),
        "merged": merged,
        "members": lambda: entity_tables.members_table(inputs, decided, result.entity_ids),
        "largest": lambda: entity_tables.browsing_order(result.table("members"), shakiest=False),
        "shakiest": lambda: entity_tables.browsing_order(result.table("members"), shakiest=True),
        "stats": lambda: job_stats(inputs, scores, result.grid),
        "queue": lambda: pairs(most_useful_first(decided, result.bands)),
        "questions": asked,
        "suggestions": lambda: suggestions_table(inputs, spec),
        "sample": lambda: pairs(result.sample.unanswered(result.sample_answers)),
        "decisions": decisions,
        "link_rates": link_rates,
        "sources": lambda: entity_tables.sources_table(inputs, result.entity_ids, result.filled),
        "lost": lambda: entity_tables.lost_table(inputs, decided, result.entity_ids, result.filled),
        **{f"unmatched_{name}": partial(unmatched, at) for at, name in enumerate(inputs.scope.names)},
    }
    if (grid := result.grid) is not None and scores.calibrated:
        builders["estimates"] = lambda: estimated_stats(scores.score, grid, inputs.scope.pair_count)
    if scores.prepared is not None:
        builders["prepared"] = lambda: scores.prepared
    if scores.draws is not None:
        builders["draws"] = partial(draws_table, inputs, scores.draws, decided)
    if len(inputs.tables) == 2:
        builders["attached"] = lambda: row_tables.attached_table(inputs, decided, result.entity_ids)
    if spec.kind == "update":
        builders["changes"] = lambda: row_tables.changes_table(
            inputs, spec, decided, result.entity_ids, result.filled
        )
    builders |= {
        "households": lambda: result.outputs.households(),
        "mailing": lambda: result.outputs.mailing(),
        "not_mailed": lambda: result.outputs.not_mailed(),
        "related": lambda: result.outputs.related(),
        "merge_plan": merge_plan,
        "edits": lambda: edits_table(result.edits),
        **{f"original_{name}": partial(original, at) for at, name in enumerate(inputs.scope.names)},
    }
    if inputs.suppression:
        builders["suppressed"] = lambda: result.outputs.suppressed()
        builders["unsuppressed"] = lambda: result.outputs.unsuppressed(result.table("merged"))
    return builders
