"""The Fellegi-Sunter scorer, and the settings that say where its m and u come from."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from linkwright.compare.by_metric import decode
from linkwright.core.encoded_column import MISSING
from linkwright.core.pairs import Pairs
from linkwright.declarations import Parameter
from linkwright.errors import InputError
from linkwright.models.classic import two_class
from linkwright.models.classic.households import with_look_alikes
from linkwright.models.classic.labels import TRAINING_SHARE
from linkwright.models.classic.learned import probability_of
from linkwright.models.classic.patterns import Patterns
from linkwright.models.classic.presence import with_presence
from linkwright.models.classic.scorer import ComparedPairs
from linkwright.models.classic.training import LearningScorer
from linkwright.models.classic.two_class import TwoClass
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.tables.table import name_key

_USUAL_ERROR_RATE = 0.05
_ERROR_RATE = Parameter("An error rate", float, None, "", 1e-9, 0.999)
# 30 bits are odds of a billion to one.
_WEIGHTS = (
    Parameter("A weight for agreeing", float, None, "", 0.001, 30),
    Parameter("A weight for differing", float, None, "", -30, -0.001),
)


PARAMETERS = (
    Parameter(
        "estimate",
        str,
        "auto",
        "Where the weights come from: the pairs alone (em, or auto, which also allows for relatives), "
        "labelled pairs, both, "
        "your error rates (prior), the direct solution for three columns, or your own weights.",
        choices=("auto", "em", "labels", "em-labels", "prior", "direct", "weights"),
    ),
    Parameter(
        "error_rates",
        str,
        None,
        "For prior: how often a column is wrong in a match, such as 0.02, surname=0.1. "
        f"Empty: {_USUAL_ERROR_RATE}.",
    ),
    Parameter(
        "weights",
        str,
        None,
        "For weights: bits for agreeing and differing, such as surname=8/-3, born=12/-5.",
    ),
    Parameter(
        "frequencies", bool, False, "Agreeing on a rare value weighs more. With prior, it always does."
    ),
    Parameter("presence", bool, False, "Whether a cell is filled in both rows is evidence too (Du Bois)."),
    Parameter("matches", int, None, "How many matching pairs you expect. Empty: estimated.", 1),
    TRAINING_SHARE,
)


class FellegiSunter(LearningScorer):
    needs_sample = True

    def is_supervised(self, spec: Spec) -> bool:
        return spec.model is None and spec.method.parameters.get("estimate") in ("labels", "em-labels")

    def read(self, learned: Any, spec: Spec) -> TwoClass:
        return TwoClass.parse(learned)

    def check(self, inputs: Inputs, spec: Spec, names: Callable[[], list[str]]) -> None:
        if spec.model:
            super().check(inputs, spec, names)
            return
        estimator = _estimator(spec)
        if estimator == "direct" and len(spec.columns) != 3:
            raise InputError(f"The direct solution takes exactly three columns, not {len(spec.columns)}.")
        if estimator == "weights":
            _typed_weights(spec)
        _error_rates(spec)
        if spec.method.parameters["presence"] and spec.missing == "disagree":
            raise InputError(
                "presence learns what an empty cell means, so it can't also count as a disagreement."
            )

    def fit(self, patterns: Patterns, compared: ComparedPairs) -> TwoClass | None:
        spec, settings = compared.spec, compared.settings
        estimator = _estimator(spec)
        if estimator == "labels":
            model = two_class.by_labels(patterns)
        elif estimator == "direct":
            model = two_class.directly(patterns)
        elif estimator == "weights":
            model = two_class.by_em(patterns, fixed=_typed_weights(spec))
        elif estimator == "prior":
            u = two_class.overall_agreement(patterns)
            model = two_class.by_em(patterns, fixed=(1 - _error_rates(spec) * (1 - u), u))
        else:
            model = two_class.by_em(patterns)
        if estimator == "auto":
            model = with_look_alikes(model, patterns, compared.inputs, spec)
        if estimator in ("auto", "em") and not two_class.stands_out(np.array(model.m), np.array(model.u)):
            return None
        if settings["presence"]:
            model = with_presence(model, patterns, refit=estimator in ("auto", "em", "em-labels"))
        if settings["matches"]:
            pairs = len(compared.pairs) if estimator == "labels" else compared.inputs.scope.pair_count
            model = model.replace(prior=min(settings["matches"], pairs) / (pairs + 1))
        return model.replace(frequencies=settings["frequencies"] or estimator == "prior")

    def predict(
        self, model: TwoClass, patterns: Patterns, of_pair: np.ndarray, compared: ComparedPairs
    ) -> np.ndarray:
        log_odds = model.log_odds_of(patterns)[of_pair]
        if model.frequencies:
            for column in decode(compared.arrays, compared.spec):
                log_odds += _term_frequency_adjustment(column.codes, compared.pairs)
        return probability_of(log_odds)


def _term_frequency_adjustment(codes: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Return log(Σ f² / f) for each pair that shares a value of frequency f, and 0 for the others."""
    counts = np.bincount(codes[codes != MISSING])
    mean_count = counts @ counts / max(counts.sum(), 1)
    one, other = codes[pairs.left], codes[pairs.right]
    same = (one == other) & (one != MISSING)
    adjustment = np.zeros(len(pairs))
    adjustment[same] = np.log(mean_count / counts[one[same]])
    return adjustment


def _estimator(spec: Spec) -> str:
    """Return where m and u come from. Typing weights or error rates is enough to have them used."""
    settings = spec.method.parameters
    chosen = str(settings["estimate"])
    named = {chosen} - {"auto", "em"}
    if settings["weights"]:
        named.add("weights")
    if settings["error_rates"]:
        named.add("prior")
    if len(named) > 1:
        raise InputError(f"m and u can come from one place, not from both {' and '.join(sorted(named))}.")
    return named.pop() if named else chosen


def _by_column(spec: Spec, setting: str) -> list[str | None]:
    """Return each column's part of `surname=X, born=Y`. A value with no name is for all other columns."""
    places = {name_key(column.label): place for place, column in enumerate(spec.columns)}
    named, rest = {}, None
    for item in filter(str.strip, re.split(r"[,;\n]", str(spec.method.parameters[setting] or ""))):
        name, _, value = (piece.strip() for piece in item.rpartition("="))
        if not name:
            rest = value
        elif name_key(name) in places:
            named[places[name_key(name)]] = value
        else:
            compared = ", ".join(column.label for column in spec.columns)
            raise InputError(f"{setting}: {name!r} is not among the compared columns: {compared}.")
    return [named.get(place, rest) for place in range(len(spec.columns))]


def _error_rates(spec: Spec) -> np.ndarray:
    return np.array([_ERROR_RATE.read(rate or _USUAL_ERROR_RATE) for rate in _by_column(spec, "error_rates")])


def _typed_weights(spec: Spec) -> tuple[np.ndarray, np.ndarray]:
    typed = _by_column(spec, "weights")
    if not any(typed) or not all(re.fullmatch(r"[^/]+/[^/]+", each) for each in typed if each):
        raise InputError("weights: give a column's weights for agreeing and differing, such as surname=8/-3.")
    weights = np.zeros((len(_WEIGHTS), len(typed)))
    for column, written in enumerate(typed):
        if written:
            agreeing, differing = written.replace("−", "-").split("/")
            weights[:, column] = _WEIGHTS[0].read(agreeing), _WEIGHTS[1].read(differing)
    return two_class.from_weights(*weights)
