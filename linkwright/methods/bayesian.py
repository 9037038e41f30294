"""Sampled Bayesian matching: comparison levels by column type, and a Gibbs sampler over matchings."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from linkwright.compare.vectors import ByLevels
from linkwright.core.artifacts import Arrays
from linkwright.core.draws import pack_draws
from linkwright.core.pairs import Pairs, pair_keys
from linkwright.declarations import Parameter
from linkwright.encode.fields import Field, unpack
from linkwright.errors import InputError
from linkwright.methods.classic.stages import Stages, in_content_order
from linkwright.models.bayesian.likelihood import likelihood_of
from linkwright.models.bayesian.sampler import BURN_IN, sample, split_r_hat
from linkwright.models.classic.scorer import ComparedPairs, ScoredPairs, Scorer
from linkwright.progress import Progress
from linkwright.rules.conditions import Rules
from linkwright.schema.schema import choose_columns
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

MAX_DRAWN_LINKS = 50_000_000  # The lines of the table of draws, which is built in memory.
_QUANTILES = 0.025, 0.5, 0.975
_MAX_R_HAT = 1.1  # Gelman and Rubin's rule of thumb.
_NOT_CONVERGED = (
    "The number of links was still drifting as the linkages were drawn, so they may differ too little. "
    "Raise sweeps, or compare a column that identifies a row better."
)


class SampledMatching(Scorer):
    needs_sample = one_to_one = True

    def check(self, inputs: Inputs, spec: Spec, names: Callable[[], list[str]]) -> None:
        if not inputs.scope.is_bipartite:
            raise InputError(
                "Bayesian matching links two files in which nobody is listed twice. Use the automatic method "
                "to find duplicates, to link more files or to update a list."
            )
        draws: Any = spec.method.parameters["draws"]
        if draws > (most := MAX_DRAWN_LINKS // min(inputs.scope.sizes)):
            raise InputError(
                f"Files this long can have at most {most:,} draws in one job. For more, run it again with "
                "another seed."
            )

    def strata(self, arrays: Arrays, facts: dict[str, Any]) -> list[np.ndarray]:
        return [field.codes for field in _fields(arrays, facts)]

    def score(self, compared: ComparedPairs, progress: Progress) -> ScoredPairs:
        inputs, spec, pairs, arrays = compared.inputs, compared.spec, compared.pairs, compared.arrays
        weights = np.r_[np.ones(len(pairs)), compared.sample_weights]
        with_sample = Pairs(arrays["left"], arrays["right"])
        likelihood, of_pair = likelihood_of(
            compared.codes, weights, with_sample, _fields(arrays, compared.facts)
        )

        # The sampler takes the rows in an order that their content decides, so shuffling changes nothing.
        _, place = in_content_order(inputs, spec)
        allowed = np.flatnonzero(_may_link(inputs, spec, pairs))
        allowed = allowed[np.argsort(pair_keys(place[pairs.left[allowed]], place[pairs.right[allowed]]))]
        draws = compared.settings["draws"]
        posterior = sample(
            likelihood,
            Pairs(place[pairs.left[allowed]], place[pairs.right[allowed]]),
            of_pair[allowed],
            inputs.scope.sizes,
            sweeps=max(compared.settings["sweeps"], draws),
            draws=draws,
            seed=compared.settings["seed"],
            progress=progress,
        )

        probability = np.zeros(len(pairs))
        probability[allowed] = posterior.probability
        low, median, high = np.quantile(posterior.matches, _QUANTILES, method="inverted_cdf").tolist()
        r_hat = split_r_hat(posterior.matches)
        return ScoredPairs(
            probability,
            model={
                "links_per_draw": {"median": median, "low": low, "high": high},
                "burn_in": BURN_IN,
                "sweeps": len(posterior.matches),
                "r_hat": r_hat,
            },
            warnings=(_NOT_CONVERGED,) if r_hat > _MAX_R_HAT else (),
            draws=pack_draws(pairs, [allowed[links] for links in posterior.draws]),
        )


def _fields(arrays: Arrays, facts: dict[str, Any]) -> list[Field]:
    """Return the plan's fields, with a code for each input row."""
    return [replace(each, codes=each.codes[arrays["of_row"]]) for each in unpack(arrays, facts["fields"])]


def _may_link(inputs: Inputs, spec: Spec, pairs: Pairs) -> np.ndarray:
    """Return which pairs no rule or decision rules out. Their rows are then free for other partners."""
    is_taken = np.zeros(inputs.scope.rows, bool)
    is_taken[np.r_[inputs.same.left, inputs.same.right]] = True
    ruled_out = is_taken[pairs.left] | is_taken[pairs.right]
    ruled_out |= inputs.different.contains(pairs.left, pairs.right)
    ruled_out |= Rules.read(inputs, spec, spec.never_link).met(pairs)
    return ~ruled_out | inputs.same.contains(pairs.left, pairs.right)


def _row_seconds(spec: Spec) -> float:
    """Every sweep gives each row a turn."""
    settings: Any = spec.method.parameters
    return (BURN_IN + max(settings["sweeps"], settings["draws"])) * 0.15e-6


BAYESIAN = replace(
    Stages(comparer=ByLevels(), scorer=SampledMatching()).method(
        "bayesian",
        "Bayesian matching",
        "Draws many plausible ways to link two files, so that a study can allow for doubt about the links.",
        Parameter("draws", int, 20, "How many plausible linkages to keep for downloading.", 1, 10_000),
        Parameter(
            "sweeps", int, 1000, "How many linkages the probabilities are counted from.", 100, 1_000_000
        ),
        Parameter("seed", int, 0, "Another number gives other draws.", 0, 2**31),
    ),
    uses_metrics=False,
    columns=choose_columns,
    row_seconds=_row_seconds,
)
