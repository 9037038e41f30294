"""A learned model as JSON, and what each row brings to it, so that any pair can be explained later."""

from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.errors import InputError
from linkwright.inputs import Inputs
from linkwright.models.auto import grades
from linkwright.models.auto.grades import SCALE_OF_KIND, SCALES, STEPS, WITHIN
from linkwright.models.auto.model import Layout, Model
from linkwright.models.auto.relations import FIRST_SHARES
from linkwright.prepare.fields import Field
from linkwright.spec import Spec

NO_VALUE = 255  # In place of a rarity.
_ARRAYS = ("m", "u", "own", "prior", "heaviest", "typical")


def words_for(kind: str, grade: int) -> str:
    return SCALES[SCALE_OF_KIND[kind]].grades[grade].words if grade else "missing"


def describe(model: Model, fields: list[Field], rarity: np.ndarray, pairs: int) -> dict[str, Any]:
    """No value from any row is in it. A weight is the base 10 logarithm of a factor on the odds."""
    layout, described = model.layout, []
    for index, field in enumerate(fields):
        usual = int(np.median(rarity[:, index][field.codes > 0])) if field.codes.any() else 0
        outcomes = [
            {
                "words": grade.words,
                "m": model.m[index, number],
                "u": model.u[index, 0, number],
                "weight": np.log10(model.ratios[index, 0, number, STEPS // 2 if number >= WITHIN else usual]),
            }
            for number, grade in SCALES[SCALE_OF_KIND[field.kind]].grades.items()
            # What hardly ever happens in a match would only clutter a chart.
            if model.m[index, number] >= 0.005 or number in (grades.EXACT, grades.DIFFERENT)
        ]
        facts = {"name": field.name, "column": field.column, "kind": field.kind, "role": layout.roles[index]}
        following = {"follows": layout.follows[index], "echo": layout.echo[index]}
        described.append({**facts, **following, "outcomes": outcomes})
    return {
        "fields": described,
        "relations": [
            {
                "name": relation.name,
                "words": layout.words(relation),
                "same": relation.same,
                "pairs": share * pairs,
            }
            for relation, share in zip(layout.relations, model.prior.tolist(), strict=True)
        ],
        "shares": {name: shares.tolist() for name, shares in model.shares.items()},
        **{name: getattr(model, name).tolist() for name in _ARRAYS},
    }


def restore(described: dict[str, Any]) -> Model:
    keys = ("kind", "role", "follows", "echo")
    layout = Layout(*([field[key] for field in described["fields"]] for key in keys))
    shares = {name: np.array(shares, float) for name, shares in described["shares"].items()}
    return Model(layout, shares=shares, **{name: np.array(described[name], float) for name in _ARRAYS})


def pair_count(described: dict[str, Any]) -> float:
    """How many pairs were in the scope of the job that learned this model."""
    return float(sum(relation["pairs"] for relation in described["relations"]))


def usual_frequencies(described: dict[str, Any]) -> np.ndarray:
    """For each field, the term frequency of a usual value. Exact agreement weighs m / frequency."""
    exact = [field["outcomes"][0] for field in described["fields"]]
    return np.array([min(outcome["m"] / 10 ** outcome["weight"], 1) for outcome in exact])


def check_saved(inputs: Inputs, spec: Spec) -> None:
    for saved in (spec.model, spec.earlier_model):
        if saved and saved.method.name == spec.method.name:
            _check(saved.learned)


def _check(learned: dict[str, Any]) -> None:
    try:
        model, fields = restore(learned), learned["fields"]
        wanted = (*model.layout.expected, model.layout.first_own, *model.layout.first_shares().values())
        found = (model.m, model.u, model.own, *(model.shares[name] for name in FIRST_SHARES))
        sound = all(
            x.shape == y.shape and ((x >= 0) & (x <= 1)).all() for x, y in zip(found, wanted, strict=True)
        )
        sound &= all(isinstance(field["column"], int) and field["name"] for field in fields)
        sound &= all(0 <= leader < len(fields) for field in fields for leader in field["follows"])
        sound &= len(model.prior) == len(model.layout.relations) and bool((model.prior > 0).all())
        sound &= model.typical.shape == model.heaviest.shape == (len(fields),)
        sound &= pair_count(learned) >= 0 and len(usual_frequencies(learned)) == len(fields)
    except (KeyError, TypeError, ValueError, AttributeError, IndexError):
        sound = False
    if not sound:
        raise InputError("The saved model is damaged. Download it again from the job that learned it.")


def prepared_rows(fields: list[Field], rarity: np.ndarray, of_row: np.ndarray) -> pa.Table:
    """For each input row, what the whole list says of its values: their rarity, and their words' weights."""
    columns = {}
    for index, field in enumerate(fields):
        columns[f"{index}.rarity"] = np.where(field.codes > 0, rarity[:, index], NO_VALUE).astype(np.uint8)[
            of_row
        ]
        if field.vectors is not None:
            weights = pa.LargeListArray.from_arrays(field.vectors.starts, field.vectors.weights)
            columns[f"{index}.weights"] = weights.take(field.codes[of_row])
        if field.positions is not None:
            columns[f"{index}.position"] = field.positions[field.codes[of_row]]
    return pa.table(columns)
