"""Survivorship rules: which value goes into the merged list, and which row a merge plan keeps."""

from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from linkwright.core.scope import SOURCE_NAMES
from linkwright.spec.base import Frozen

TOTAL_RULES = ("sum", "count")
MERGE_RULES = (
    "commonest",
    "longest",
    "newest",
    "oldest",
    "min",
    "max",
    *TOTAL_RULES,
    "keep-all",
    "any",
    "all",
)


def preferred_sources(rule: str) -> list[int]:
    """Return the sources that a merge rule such as "prefer-c-a" ranks, best first. Other rules rank none."""
    word, *names = rule.split("-")
    is_ranking = word == "prefer" and set(names) <= set(SOURCE_NAMES)
    return [SOURCE_NAMES.index(name) for name in names] if is_ranking else []


class MergeRule(Frozen):
    """Which of an entity's values goes into the merged list. A bare name stands for the rule."""

    rule: str  # One of `MERGE_RULES`, or a ranking of sources, such as "prefer-a" or "prefer-c-a".
    by: str | None = None  # The date column that says which row is newest or oldest.

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"rule": value} if isinstance(value, str) else value

    @field_validator("rule")
    @classmethod
    def _is_known(cls, rule: str) -> str:
        if rule not in MERGE_RULES and not preferred_sources(rule):
            raise ValueError(f"choose from {', '.join(MERGE_RULES)}, prefer-a, prefer-c-a and so on.")
        return rule

    @model_validator(mode="after")
    def _newest_has_a_date(self) -> Self:
        if self.rule != "oldest" and (self.rule == "newest") != bool(self.by):
            raise ValueError("the rule newest needs a date column, and only oldest may have one too.")
        return self


class Survivor(Frozen):
    """Which of an entity's rows a merge plan keeps. Text such as "newest:updated" stands for both fields."""

    rule: Literal["fullest", "first", "last", "oldest", "newest", "min", "max"] = "fullest"
    by: str | None = None  # The column of the merged list that the last four rules go by.

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        rule, _, by = value.partition(":")
        return {"rule": rule, "by": by or None}

    @model_validator(mode="after")
    def _has_a_column(self) -> Self:
        if (self.rule in ("fullest", "first", "last")) == bool(self.by):
            raise ValueError(
                "oldest, newest, min and max need a column, as in oldest:added. No other takes one."
            )
        return self
