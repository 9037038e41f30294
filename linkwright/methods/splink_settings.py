"""Turning the JSON that Splink's `save_model_to_json` writes into a saved model."""

import math
import re
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from linkwright.compare.sql_conditions import Condition, column_and_side, parse_sql
from linkwright.errors import InputError
from linkwright.models.splink import ELSE, Level, SplinkComparison, SplinkModel, TermFrequency
from linkwright.spec import SavedModel

_MIN_PROBABILITY = 1e-300  # Splink lets an m or a u be 0.


class _Level(BaseModel):
    sql_condition: str = Field(max_length=5000)
    label_for_charts: str | None = None
    is_null_level: bool = False
    m_probability: float | None = Field(default=None, ge=0, le=1)
    u_probability: float | None = Field(default=None, ge=0, le=1)
    tf_adjustment_column: str | None = None
    tf_adjustment_weight: float = 1
    tf_minimum_u_value: float = 0
    disable_tf_exact_match_detection: bool = False

    @property
    def label(self) -> str:
        return self.label_for_charts or self.sql_condition


class _Comparison(BaseModel):
    output_column_name: str = ""
    comparison_levels: list[_Level] = Field(max_length=50)


class _Rule(BaseModel):
    blocking_rule: str = Field(max_length=5000)
    arrays_to_explode: list[str] = []


class _Settings(BaseModel):
    sql_dialect: str = "duckdb"
    probability_two_random_records_match: float = Field(default=0.0001, gt=0, lt=1)
    comparisons: list[_Comparison] = Field(max_length=100)
    blocking_rules_to_generate_predictions: list[_Rule | str] = Field(default=[], max_length=100)


def is_splink(fields: Any) -> bool:
    return isinstance(fields, Mapping) and "comparisons" in fields


def from_settings(fields: Any) -> SavedModel:
    """Return the model. Its `learned["left_out"]` says what could not be carried over."""
    if not is_splink(fields):
        raise InputError("This is not a Splink model. Give the file that save_model_to_json writes.")
    try:
        settings = _Settings.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"The Splink model is damaged: {where}: {first['msg']}.") from None
    notes: list[str] = []
    found = [_comparison(each, settings.sql_dialect, notes) for each in settings.comparisons]
    if not (comparisons := [each for each in found if each]):
        raise InputError(f"No comparison of this Splink model can be used. {' '.join(notes[:3])}".strip())
    blocking = _blocking(settings, notes)
    dialect, prior = settings.sql_dialect, settings.probability_two_random_records_match
    learned = SplinkModel.parse(
        {"dialect": dialect, "prior": prior, "comparisons": comparisons, "left_out": notes}
    )
    columns = list(dict.fromkeys(name for each in comparisons for name in each.columns))
    how = {"method": "splink", "metric": "exact", "missing": "skip", "columns": columns, "blocking": blocking}
    return SavedModel.parse(how | {"learned": learned.model_dump(mode="json")})


def _comparison(given: _Comparison, dialect: str, notes: list[str]) -> SplinkComparison | None:
    name, levels, columns = given.output_column_name, [], []
    weighed = [each for each in given.comparison_levels if not each.is_null_level]
    if all(None in (each.m_probability, each.u_probability) for each in weighed):
        notes.append(f"The comparison {name} was left out, as its m and u were never trained.")
        return None
    own_notes = []
    for level in given.comparison_levels:
        subject = f"The level “{level.label}” of {name}"
        condition = ELSE if level.sql_condition.strip().upper() == ELSE else level.sql_condition
        try:
            columns += [] if condition == ELSE else Condition.parse(condition, dialect).columns
        except InputError as error:
            if level.is_null_level:
                notes.append(f"The comparison {name} was left out: in its null level, {error}.")
                return None
            own_notes.append(f"{subject} was left out: {error}. Its pairs get a later level.")
            continue
        weight, frequency = 0.0, None
        if level.m_probability is not None and level.u_probability is not None:
            m, u = (max(each, _MIN_PROBABILITY) for each in (level.m_probability, level.u_probability))
            weight = math.log2(m / u)
            if level.tf_adjustment_column and condition != ELSE:
                frequency = _term_frequency(level, given)
                if frequency:
                    columns.append(frequency.column)
                else:
                    own_notes.append(f"{subject} lost its term frequencies.")
        elif not level.is_null_level:
            own_notes.append(f"{subject} has no trained m and u, so it is no evidence.")
        levels.append(Level(label=level.label, condition=condition, weight=weight, term_frequency=frequency))
    notes += own_notes
    if not any(each.weight and each.condition != ELSE for each in levels) or not columns:
        notes.append(f"The comparison {name} was left out, as it has no level of agreement that can be used.")
        return None
    return SplinkComparison(
        name=name or columns[0], columns=tuple(dict.fromkeys(columns)), levels=tuple(levels)
    )


def _term_frequency(level: _Level, comparison: _Comparison) -> TermFrequency | None:
    """Splink measures a value's frequency against the u of the level that matches its column exactly."""
    column = str(level.tf_adjustment_column)
    bare = re.sub(r"\s", "", column).lower()
    exact = [
        each
        for each in comparison.comparison_levels
        if re.sub(r'["`()\s]', "", each.sql_condition).lower() in (f"{bare}_l={bare}_r", f"{bare}_r={bare}_l")
    ]
    if level.disable_tf_exact_match_detection:
        exact = [level]
    if not (exact and exact[0].u_probability):
        return None
    adjustment = {"power": level.tf_adjustment_weight, "min_frequency": level.tf_minimum_u_value}
    return TermFrequency.parse({"column": column, "u": exact[0].u_probability, **adjustment})


def _blocking(settings: _Settings, notes: list[str]) -> list[Any]:
    """Return the rules as keys. The automatic blocker stands in for any that is not one."""
    keys = []
    passes: list[Any] = []
    for rule in settings.blocking_rules_to_generate_predictions:
        rule = _Rule(blocking_rule=rule[:5000]) if isinstance(rule, str) else rule
        if not rule.arrays_to_explode and (key := _key(rule.blocking_rule, settings.sql_dialect)):
            keys.append(key)
        else:
            notes.append(f"The blocking rule {rule.blocking_rule} was replaced by automatic blocking.")
            passes = ["auto"]
    if keys:
        passes.insert(0, {"name": "keys", "parameters": {"keys": ", ".join(keys)}})
    return passes or ["full"]


def _key(rule: str, dialect: str) -> str | None:
    """Return a rule in which columns, or their first characters, must be equal. Any other gives None."""

    def part(node: Any) -> tuple[str, int]:
        length = ""
        if node.key == "left":
            node, length = node.this, f":{int(node.expression.name)}"
        elif node.key == "substring" and node.args["start"].name == "1":
            node, length = node.this, f":{int(node.args['length'].name)}"
        if node.key != "column" or re.search("[,;+:]", node.name):
            raise ValueError
        name, side = column_and_side(node)
        return name + length, side

    try:
        tree = parse_sql(rule, dialect).unnest()
        equalities = [each.unnest() for each in tree.flatten()] if tree.key == "and" else [tree]
        sides = [sorted([part(each.this), part(each.expression)]) for each in equalities if each.key == "eq"]
    except (ValueError, KeyError, AttributeError):
        return None
    if len(sides) < len(equalities) or any(one[0] != other[0] or one == other for one, other in sides):
        return None
    return " + ".join(one[0] for one, _ in sides)
