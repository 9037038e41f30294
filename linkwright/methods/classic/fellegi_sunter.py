"""The plain Fellegi-Sunter method."""

import re
from typing import Any

import numpy as np

from linkwright.compare.by_metric import decode
from linkwright.core.encoded_column import MISSING
from linkwright.declarations import Parameter
from linkwright.errors import InputError
from linkwright.methods.classic import two_class
from linkwright.methods.classic.households import with_look_alikes
from linkwright.methods.classic.labels import TRAINING_SHARE
from linkwright.methods.classic.learned import chance_of
from linkwright.methods.classic.learning import Learner
from linkwright.methods.classic.patterns import Patterns
from linkwright.methods.classic.steps import Compared
from linkwright.methods.classic.two_class import TwoClass
from linkwright.spec import Spec
from linkwright.tables.table import name_key

_USUAL_ERROR_RATE = 0.05
_ERROR_RATE = Parameter("An error rate", float, None, "", 1e-9, 0.999)
# 30 bits are odds of a billion to one.
_WEIGHTS = (
    Parameter("A weight for agreeing", float, None, "", 0.001, 30),
    Parameter("A weight for differing", float, None, "", -30, -0.001),
)


def _estimate(spec: Spec) -> str:
    """Typing weights or error rates is enough to have them used."""
    settings = spec.method.parameters
    implied = [way for way, name in (("weights", "weights"), ("prior", "error_rates")) if settings[name]]
    chosen = str(settings["estimate"])
    if ways := set(implied) | ({chosen} - {"auto", "em"}):
        if len(ways) > 1:
            raise InputError(f"m and u can come from one place, not from both {' and '.join(sorted(ways))}.")
        return ways.pop()
    return chosen


def _by_column(spec: Spec, setting: str) -> list[str | None]:
    """From `surname=X, born=Y`. A value with no name is for every column that isn't named."""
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
    weights: Any = [
        [kind.read(text) for kind, text in zip(_WEIGHTS, each.replace("−", "-").split("/"), strict=True)]
        if each
        else [0, 0]
        for each in typed
    ]
    return two_class.from_weights(*np.array(weights, float).T)


def _check(spec: Spec) -> None:
    way = _estimate(spec)
    if way == "direct" and len(spec.columns) != 3:
        raise InputError(f"The direct solution takes exactly three columns, not {len(spec.columns)}.")
    if way == "weights":
        _typed_weights(spec)
    _error_rates(spec)


def _fit(patterns: Patterns, job: Compared) -> TwoClass | None:
    way, settings = _estimate(job.spec), job.settings
    if way == "labels":
        model = two_class.by_labels(patterns)
    elif way == "direct":
        model = two_class.directly(patterns)
    elif way == "weights":
        model = two_class.by_em(patterns, _typed_weights(job.spec))
    elif way == "prior":
        u = two_class.chance_agreement(patterns)
        model = two_class.by_em(patterns, (1 - _error_rates(job.spec) * (1 - u), u))
    else:
        model = two_class.by_em(patterns)
    if way == "auto":
        model = with_look_alikes(model, patterns, job.inputs, job.spec)
    if way in ("auto", "em") and not two_class.stands_out(np.array(model.m), np.array(model.u)):
        return None
    if settings["matches"]:
        among = len(job.pairs) if way == "labels" else job.inputs.scope.pair_count
        model = model.replace(prior=min(settings["matches"] / (among + 1), among / (among + 1)))
    return model.replace(frequencies=settings["frequencies"] or way == "prior")


def _with_frequencies(model: TwoClass, patterns: Patterns, of_pair: np.ndarray, job: Compared) -> np.ndarray:
    """Strangers share a value as often as it occurs, so its frequency replaces the column's usual one."""
    log_odds = model.log_odds(*two_class.flags(patterns))[of_pair]
    for column in decode(job.arrays, job.spec) if model.frequencies else ():
        counts = np.bincount(column.codes[column.codes != MISSING])
        one, other = column.codes[job.pairs.left], column.codes[job.pairs.right]
        same = (one == other) & (one != MISSING)
        log_odds[same] += np.log(counts @ counts / max(counts.sum(), 1) / counts[one[same]])
    return chance_of(log_odds)


FELLEGI_SUNTER = Learner(
    _fit,
    lambda learned, spec: TwoClass.parse(learned),
    supervised=lambda spec: spec.method.parameters.get("estimate") in ("labels", "em-labels"),
    check=_check,
    refine=_with_frequencies,
).method(
    name="fellegi-sunter",
    title="Fellegi-Sunter",
    help="Weighs each column by how much more often it agrees in matches than in other pairs, and adds up.",
    graded=False,
    sampled=True,
    parameters=(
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
        Parameter("matches", int, None, "How many matching pairs you expect. Empty: estimated.", 1),
        TRAINING_SHARE,
    ),
)
