"""Reading the settings that earlier releases stored."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import model_validator

from linkwright.spec.base import Choice, Frozen
from linkwright.spec.columns import Column
from linkwright.spec.costs import MAX_MONEY, Action, Costs


class Versioned(Frozen):
    """Settings that are stored. Those of an earlier version are upgraded as they are read."""

    version: Literal[2] = 2

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, fields: Any) -> Any:
        """Drop a column's metric under the automatic method, where version 1 ignored it, and bound money."""
        version = fields.get("version") if isinstance(fields, Mapping) else None
        if isinstance(version, int) and version > cls.model_fields["version"].default:
            raise ValueError("they were saved by a later release of Linkwright. Upgrade to use them.")
        if version != 1:
            return fields
        fields = {**_with_bounded_money(fields), "version": 2}
        is_automatic = Choice.parse(fields.get("method", "auto")).name == "auto"
        if is_automatic and isinstance(fields.get("columns"), list | tuple):
            fields["columns"] = [Column.parse(column).replace(metric=None) for column in fields["columns"]]
        return fields


def _with_bounded_money(value: Any, name: str = "") -> Any:
    """Clamp each sum of money in the JSON of a version 1 spec, which had no bounds, to `MAX_MONEY`."""
    if isinstance(value, Mapping) and name in ("", "costs", "actions"):
        return {key: _with_bounded_money(each, key) for key, each in value.items()}
    if isinstance(value, list | tuple) and name == "actions":
        return [_with_bounded_money(action, name) for action in value]
    is_money = name in ("penalty", "reward", *Costs.model_fields, *Action.model_fields)
    if is_money and isinstance(value, int | float):
        return min(max(value, -MAX_MONEY), MAX_MONEY)
    return value
