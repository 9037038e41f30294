"""Survivorship rules: which value goes into the merged list, and which row a merge plan keeps."""

from typing import Literal, Self

from pydantic import field_validator, model_validator

from linkwright.core.scope import SOURCE_NAMES
from linkwright.spec.base import Frozen

TOTAL_RULES = ("sum", "count")
_CHOOSING_RULES = ("commonest", "longest", "newest", "oldest", "min", "max")  # Each keeps one row's value.
MERGE_RULES = (*_CHOOSING_RULES, *TOTAL_RULES, "keep-all", "any", "all")


def preferred_sources(rule: str) -> list[int]:
    """Return the sources that a merge rule such as "prefer-c-a" ranks, best first. Other rules rank none."""
    word, *names = rule.split("-")
    is_ranking = word == "prefer" and set(names) <= set(SOURCE_NAMES)
    return [SOURCE_NAMES.index(name) for name in names] if is_ranking else []


class MergeRule(Frozen):
    """Which of an entity's values goes into the merged list. Text such as "newest:updated" will do."""

    shorthand = ("rule", "by")
    rule: str  # One of `MERGE_RULES`, or a ranking of sources, such as "prefer-a" or "prefer-c-a".
    by: str | None = None  # The date column that says which row is newest or oldest.

    @field_validator("rule")
    @classmethod
    def _is_known(cls, rule: str) -> str:
        if rule not in MERGE_RULES and not preferred_sources(rule):
            raise ValueError(f"choose from {', '.join(MERGE_RULES)}, prefer-a, prefer-c-a and so on.")
        return rule

    @model_validator(mode="after")
    def _newest_has_a_date(self) -> Self:
        is_allowed = self.rule in ("newest", "oldest") if self.by else self.rule != "newest"
        if not is_allowed:
            raise ValueError("the rule newest needs a date column, and only oldest may have one too.")
        return self


class Survivor(Frozen):
    """Which of an entity's rows a merge plan keeps. Text such as "newest:updated" stands for both fields."""

    shorthand = ("rule", "by")
    rule: Literal["fullest", "first", "last", "oldest", "newest", "min", "max"] = "fullest"
    by: str | None = None  # The column of the merged list that the last four rules go by.

    @model_validator(mode="after")
    def _has_a_column(self) -> Self:
        needs_column = self.rule not in ("fullest", "first", "last")
        if needs_column != bool(self.by):
            raise ValueError(
                "oldest, newest, min and max need a column, as in oldest:added. No other takes one."
            )
        return self
