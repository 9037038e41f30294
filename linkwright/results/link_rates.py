"""Who gets linked: for each group of rows by each column, how often it is linked and how well."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from linkwright.core.scores import SURE_FROM, Scores
from linkwright.core.threads import in_parallel
from linkwright.decide.classify import Decided
from linkwright.evaluate.costs import LINK
from linkwright.evaluate.proportions import (
    exact_interval,
    homogeneity,
    ratio,
    standardised_difference,
    weighted_proportion,
)
from linkwright.evaluate.stats import measured
from linkwright.evaluate.strata import Strata, strata_of
from linkwright.review.sample import Sample
from linkwright.schema.infer import TypedTable
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.tables.cells import whole

_SHARES = ("share_of_linked", "share_of_unlinked", "standardised_difference", "doubtful_share")
_SCHEMA = pa.schema(
    dict.fromkeys(("source", "column", "group"), pa.large_string())
    | dict.fromkeys(("rows", "linked"), pa.int64())
    | dict.fromkeys(("link_rate", "link_rate_low", "link_rate_high", "p_value", *_SHARES), pa.float64())
    | {"checked": pa.int64()}
    | dict.fromkeys(("precision", "precision_low", "precision_high", "recall"), pa.float64())
)


@dataclass(frozen=True)
class JudgedPairs:
    """A weighted sample of pairs, with a yes or a no for each."""

    left: np.ndarray
    right: np.ndarray
    is_yes: np.ndarray
    weights: np.ndarray

    @classmethod
    def unweighted(cls, left: np.ndarray, right: np.ndarray, is_yes: np.ndarray) -> "JudgedPairs":
        return cls(left, right, is_yes, np.ones(len(left)))

    def by_group(self, of_row: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return groups, answers and weights. A pair counts once in each group that has one of its rows."""
        one, other = of_row[self.left], of_row[self.right]
        first, second = np.flatnonzero(one >= 0), np.flatnonzero((other >= 0) & (other != one))
        both = np.r_[first, second]
        return np.r_[one[first], other[second]], self.is_yes[both], self.weights[both]


def judged_by_sample(scores: Scores, sample: Sample, answers: Mapping[int, str]) -> JudgedPairs:
    """Return the links of the random sample that have an answer. Each stands for a part of its stratum."""
    pairs, weights = [], []
    for stratum in sample.strata:
        answered = [pair for pair in stratum.drawn.tolist() if answers.get(pair, "unsure") != "unsure"]
        if stratum.linked and answered:
            pairs += answered
            weights += [stratum.size / len(answered)] * len(answered)
    is_right = np.array([answers[pair] == "same" for pair in pairs], bool)
    return JudgedPairs(scores.left[pairs], scores.right[pairs], is_right, np.array(weights))


def link_rates_table(
    inputs: Inputs, spec: Spec, scores: Scores, decided: Decided, unmatched: np.ndarray, checked: JudgedPairs
) -> pa.Table:
    """Return a line for each group of each column of each file. A truth takes the place of `checked`."""
    is_link = decided.decision == LINK
    left, right = decided.left[is_link], decided.right[is_link]
    is_doubtful = (decided.score[is_link] < SURE_FROM) & ~decided.confirmed[is_link]
    doubtful = JudgedPairs.unweighted(left, right, is_doubtful)
    found = JudgedPairs.unweighted(left[:0], right[:0], is_link[:0])
    if (truth := inputs.truth) is not None:
        known = measured(inputs, scores, left, right)
        checked = JudgedPairs.unweighted(left[known], right[known], truth.contains(left[known], right[known]))
        truth = truth[measured(inputs, scores, truth.left, truth.right)]
        is_found = decided.entity[truth.left] == decided.entity[truth.right]
        found = JudgedPairs.unweighted(truth.left, truth.right, is_found)

    def lines(source: int, typed: TypedTable, name: str) -> pa.Table:
        strata = strata_of(whole(typed.table.cells[name]), typed.types[name], typed.samples[name])
        rows, groups = inputs.scope.rows_of(source), len(strata.labels)
        of_row = np.full(inputs.scope.rows, -1, np.int16)
        of_row[rows] = strata.of_row
        answers = checked.by_group(of_row)
        precision, low, high = weighted_proportion(*answers, groups)
        figures = _rates(strata, ~unmatched[rows]) | {
            "doubtful_share": weighted_proportion(*doubtful.by_group(of_row), groups)[0],
            "checked": np.bincount(answers[0], minlength=groups),
            "precision": precision,
            "precision_low": low,
            "precision_high": high,
            "recall": weighted_proportion(*found.by_group(of_row), groups)[0],
        }
        columns = {each: pa.array(values.round(6), from_pandas=True) for each, values in figures.items()}
        names = {"source": [inputs.scope.names[source]] * groups, "column": [name] * groups}
        return pa.table(names | {"group": strata.labels} | columns, _SCHEMA).filter(figures["rows"] > 0)

    tables = [_SCHEMA.empty_table()]
    for source, table in enumerate(inputs.tables):
        typed = TypedTable.of(table, table.columns_except(spec.id_of(source), spec.truth_column))
        tables += in_parallel(partial(lines, source, typed), list(typed.types))
    return pa.concat_tables(tables)


def _rates(strata: Strata, is_linked: np.ndarray) -> dict[str, np.ndarray]:
    groups = len(strata.labels)
    rows = np.bincount(strata.of_row, minlength=groups)
    linked = np.bincount(strata.of_row[is_linked], minlength=groups)
    low, high = exact_interval(linked, rows)
    of_linked, of_unlinked = ratio(linked, linked.sum()), ratio(rows - linked, np.sum(rows - linked))
    return {
        "rows": rows,
        "linked": linked,
        "link_rate": ratio(linked, rows),
        "link_rate_low": low,
        "link_rate_high": high,
        "p_value": np.full(groups, homogeneity(linked[rows > 0], rows[rows > 0])),
        "share_of_linked": of_linked,
        "share_of_unlinked": of_unlinked,
        "standardised_difference": standardised_difference(of_linked, of_unlinked),
    }
