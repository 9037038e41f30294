"""The manual's equations give the engine's probabilities, and the code that solves them names no type."""

import ast
import json
import math
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import linkwright
from benchmarks.accuracy_switches import without_constraint
from linkwright.levels.comparison import MISSING, STEPS
from linkwright.methods.saved import model_json, read_model
from linkwright.models import mixture
from linkwright.models.mixture import factor_constraints
from linkwright.models.mixture.fitted import FittedPipeline
from linkwright.models.mixture.latent_classes import LATENT_CLASSES
from linkwright.models.mixture.roles import ROLES
from linkwright.models.mixture.serialise import restore
from linkwright.schema import COLUMN_TYPES
from linkwright.schema.column_type import Role
from linkwright.schema.schema import Schema
from tests.engine.models import plain_model

TESTS = Path(__file__).parents[2]
CASES = ["twins", "email-aliases", "siblings-parent-contact", "company-names", "volumes-of-one-work"]
DECLARATIONS = {"latent_classes.py", "profiles.py", "roles.py", "weak_labels.py"}


def by_the_manual(saved, outcomes, bins):
    """`outcomes` and the commoner values' frequency `bins` have the shape (pairs, fields)."""
    pairs = [
        [
            plain_model.Seen(*divmod(outcome, STEPS), math.exp(-0.55 * b))
            for outcome, b in zip(*pair, strict=True)
        ]
        for pair in zip(outcomes.tolist(), bins.tolist(), strict=True)
    ]
    return [plain_model.probability(saved, pair) for pair in pairs]


def agrees_with_the_manual(saved, count=60):
    """Try a model on random levels, which reach what few real pairs do."""
    random, model = np.random.default_rng(1), restore(saved)
    levels = [random.choice([MISSING, *kind.comparison.levels], count) for kind in model.layout.types]
    outcomes = np.column_stack(levels) * STEPS + random.integers(STEPS, size=(count, len(levels)))
    outcomes, bins = outcomes.astype(np.uint8), random.integers(32, size=outcomes.shape, dtype=np.uint8)
    rows = np.arange(count, dtype=np.int32)
    odds = model.pair_odds(outcomes, rows, rows, bins)
    return np.allclose(by_the_manual(saved, outcomes, bins), odds / (1 + odds), rtol=1e-9, atol=0)


@pytest.fixture(scope="module")
def jobs():
    return {
        name: linkwright.link(*sorted((TESTS / "engine/cases" / name).glob("[ab].*")), id="id")
        for name in CASES
    }


def saved_by(job):
    return json.loads(model_json(job.summary))["learned"]


@pytest.fixture(scope="module")
def odd_models(jobs):
    """The jobs' models and one with many vague fields, with random m and u. Every constraint then bites."""
    wide = pd.read_csv(TESTS / "engine/cases/company-names/a.csv", dtype=str)
    wide = wide.assign(
        **{f"zone {n}": [f"z{'aeiou'[row % n]}ne" for row in range(len(wide))] for n in (2, 3, 4, 5)}
    )
    columns = [name for name in wide if name != "id"]
    models = [saved_by(job) for job in (*jobs.values(), linkwright.link(wide, id="id", columns=columns))]
    random = np.random.default_rng(2)
    for saved in models:
        for key in ("m", "u"):
            values = random.lognormal(0, 3, np.shape(saved[key])) * (np.array(saved[key]) > 0)
            saved[key] = (values / values.sum(axis=-1, keepdims=True)).tolist()
    return models


@pytest.mark.parametrize("name", CASES)
def test_the_equations_and_the_saved_model_give_each_pairs_probability(jobs, name):
    result, saved = jobs[name]._result, saved_by(jobs[name])
    scores, schema = result.scores, Schema(result.spec.columns)
    scorer = FittedPipeline.of(saved, result.inputs, schema, scores.prepared).transform(result.inputs, schema)
    left, right = scores.left[:40], scores.right[:40]
    found = by_the_manual(
        saved, scorer.outcomes(left, right), np.minimum(scorer.bins[left], scorer.bins[right])
    )
    assert len(found) > 5
    assert found == pytest.approx(scores.probability[:40], abs=1e-6)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_the_equations_hold_for_a_model_that_a_release_saved(release):
    assert agrees_with_the_manual(read_model(TESTS / "system/releases" / release / "model.json").learned)


def test_the_equations_hold_for_any_parameters(odd_models):
    assert all(map(agrees_with_the_manual, odd_models))


@pytest.mark.parametrize(
    "name",
    [
        each.name
        for each in vars(factor_constraints).values()
        if type(each) is factor_constraints.FactorConstraint
    ],
)
def test_the_equations_fail_without_any_one_constraint(odd_models, name):
    with without_constraint(name)():
        assert not all(map(agrees_with_the_manual, odd_models))


def test_only_the_declarations_name_a_type_a_role_or_a_class():
    assert set(ROLES) == set(get_args(Role))
    names = {*ROLES, *(each.name for each in (*COLUMN_TYPES, *LATENT_CLASSES))}
    names -= {"name", "same", "contrasts"}  # These are also keys of a saved model, and a kind of statistics.
    for path in Path(mixture.__file__).parent.glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        named = {node.value for node in nodes if isinstance(node, ast.Constant)} & names
        named |= {ast.unparse(node) for node in nodes if ast.unparse(node).startswith("Meaning.")}
        assert bool(named) == (path.name in DECLARATIONS), (path.name, named)
