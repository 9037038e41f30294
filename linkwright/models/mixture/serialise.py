"""A fitted model as JSON, which holds no value from any row."""

from typing import Any

import numpy as np

from linkwright.encode.fields import Field, type_described
from linkwright.errors import InputError
from linkwright.levels.comparison import DIFFERENT, EXACT, STEPS, WITHIN
from linkwright.models.em import Estimate
from linkwright.models.mixture.latent_classes import LATENT_CLASSES, PRIOR_SHARES
from linkwright.models.mixture.layout import Layout
from linkwright.models.mixture.model import Model

# The model's arrays, by their keys in the JSON.
_ARRAYS = {key: key for key in ("m", "u", "own", "prior", "typical")} | {"heaviest": "max_factors"}
_MIN_SHOWN = 0.005  # A level that is rarer in a match would only clutter a chart.


def describe(
    model: Model, fields: list[Field], bins: np.ndarray, pairs: int, estimates: list[Estimate[Model]]
) -> dict[str, Any]:
    """Return the JSON of a model for so many `pairs`. A `weight` is log10 of a Bayes factor."""
    layout, described = model.layout, []
    for index, field in enumerate(fields):
        usual = int(np.median(bins[:, index][field.filled])) if field.codes.any() else 0
        factors = model.bayes_factors[index, 0]
        outcomes = [
            {
                "words": level.label,
                "m": model.m[index, number],
                "u": model.u[index, 0, number],
                "weight": np.log10(factors[number, STEPS // 2 if number >= WITHIN else usual]),
            }
            for number, level in field.type.comparison.levels.items()
            if model.m[index, number] >= _MIN_SHOWN or number in (EXACT, DIFFERENT)
        ]
        structure = {
            "role": layout.roles[index],
            "follows": layout.parents[index],
            "echo": layout.is_derived[index],
        }
        described.append({**field.described(), **structure, "outcomes": outcomes})
    classes = [
        {"name": each.name, "words": layout.label(each), "same": each.is_match, "pairs": share * pairs}
        for each, share in zip(layout.classes, model.prior.tolist(), strict=True)
    ]
    return {
        "fields": described,
        "relations": classes,
        "shares": {name: shares.tolist() for name, shares in model.shares.items()},
        **{key: getattr(model, name).tolist() for key, name in _ARRAYS.items()},
        "em": [
            {"converged": run.converged, "trace": [step._asdict() for step in run.trace]} for run in estimates
        ],
    }


def restore(described: dict[str, Any]) -> Model:
    fields, classes = described["fields"], {each.name: each for each in LATENT_CLASSES}
    layout = Layout(
        [type_described(field) for field in fields],
        [field["role"] for field in fields],
        [field["follows"] for field in fields],
        [field["echo"] for field in fields],
        [classes[each["name"]] for each in described["relations"]],
    )
    shares = {name: np.array(described["shares"][name], float) for name in PRIOR_SHARES}
    return Model(
        layout, shares=shares, **{name: np.array(described[key], float) for key, name in _ARRAYS.items()}
    )


def pair_count(described: dict[str, Any]) -> float:
    """Return how many pairs were in the scope of the job that learned this model."""
    return float(sum(each["pairs"] for each in described["relations"]))


def usual_frequencies(described: dict[str, Any]) -> np.ndarray:
    """Return each field's term frequency for a usual value. Exact agreement weighs m / frequency."""
    exact = [field["outcomes"][0] for field in described["fields"]]
    return np.array([min(outcome["m"] / 10 ** outcome["weight"], 1) for outcome in exact])


def check(described: dict[str, Any]) -> None:
    """Raise an `InputError` unless this is the JSON of a model."""
    try:
        model, fields = restore(described), described["fields"]
        layout = model.layout
        wanted = [layout.prior_m, layout.prior_u, layout.prior_own, layout.is_match]
        wanted += layout.prior_shares.values()
        found = (model.m, model.u, model.own, model.prior, *model.shares.values())
        conditions = [
            *(x.shape == y.shape and ((x >= 0) & (x <= 1)).all() for x, y in zip(found, wanted, strict=True)),
            *(isinstance(field["column"], int) and field["name"] for field in fields),
            *(0 <= parent < len(fields) for field in fields for parent in field["follows"]),
            model.typical.shape == model.max_factors.shape == usual_frequencies(described).shape,
            (model.prior > 0).all() and pair_count(described) >= 0,
        ]
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError):
        conditions = [False]
    if not all(conditions):
        raise InputError("The saved model is damaged. Download it again from the job that learned it.")
