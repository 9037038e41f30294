"""The controls of one thing to compare."""

import json
from collections.abc import Iterable
from functools import cached_property

import pyarrow.compute as pc
from django import forms

from jobs.forms.fields import Parameters, menu
from jobs.wizard import suggestion
from jobs.wizard.step import Step
from linkwright.errors import InputError
from linkwright.metrics import METRICS
from linkwright.schema import COLUMN_TYPES, choosable_types
from linkwright.schema.notes import column_notes
from linkwright.sources.sources import joined
from linkwright.spec import Column
from linkwright.text import dates

_DATE_ORDERS = {"day-first": "Day first (31/12)", "month-first": "Month first (12/31)"}
_EITHER_WAY = r"^\s*\d\d?\D\d\d?\D"
_KINDS = [
    ("", "Work it out"),
    *sorted(((kind.name, kind.title) for kind in choosable_types()), key=lambda k: k[1]),
]


class Line:
    """Adds its fields to the step, with names that start with its `key`.

    `column` follows what its menus show, so that a line can be redrawn after one of them changes.
    """

    def __init__(self, step: Step, number: int, column: Column, ticked: bool) -> None:
        self.step, self.setup, self.key, self.column = step, step.setup, f"c{number}", column
        self.use = self._add("use", forms.BooleanField(initial=ticked, required=False))
        self.b: forms.BoundField | None = None
        self.menus: list[forms.BoundField] = []
        self.parameters: Parameters | None = None
        if (b := self.setup.sample.b) is not None:
            self._add_b(b.columns)
        if self.setup.method.uses_metrics:
            self._add_metric()
        else:
            self._add_kind()

    def _add(self, name: str, field: forms.Field) -> forms.BoundField:
        self.step.fields[f"{self.key}-{name}"] = field
        return self.step[f"{self.key}-{name}"]

    def _ask(
        self, name: str, label: str, choices: Iterable[tuple[str, str]], saved: str | None
    ) -> str | None:
        """Add a menu, and return what it shows."""
        options = dict(choices)
        self.menus.append(self._add(name, menu(label, options.items(), saved)))
        shown = self.menus[-1].value()
        return shown if shown and shown in options else None

    def _add_b(self, names: list[str]) -> None:
        saved = self.column.b
        options = [saved] * (len(saved) > 1) + [(name,) for name in names]
        choices = [("", "Choose a column"), *((json.dumps(option), " + ".join(option)) for option in options)]
        shown = self._ask("b", "Column in B", choices, json.dumps(saved) if saved else None)
        self.b, self.column = self.menus.pop(), self.column.replace(b=json.loads(shown or "[]"))

    def _add_metric(self) -> None:
        saved = self.column.metric
        usual = f"Default: {METRICS[self.setup.spec.metric.name].title}"
        choices = [("", usual), *((metric.name, metric.title) for metric in METRICS)]
        shown = self._ask("metric", "Metric", choices, saved.name if saved else None)
        if shown:
            self.parameters = Parameters(self.step, self.key, METRICS[shown], saved)
        self.column = self.column.replace(metric=shown)

    def _add_kind(self) -> None:
        saved, two = self.column, self.b is not None
        kind = self._ask("kind", "What it holds", _KINDS, saved.kind)
        orders = dict.fromkeys(["date_order", "date_order_b"])
        if kind in COLUMN_TYPES and COLUMN_TYPES[str(kind)].order == "date_order":
            for name, side in list(zip(orders, "AB", strict=True))[: 1 + two]:
                label = f"Order of dates in {side}" if two else "Order of dates"
                choices = {"": self._order_found(side), **_DATE_ORDERS}
                orders[name] = self._ask(name, label, choices.items(), getattr(saved, name))
        self.column = saved.replace(kind=kind, **orders)

    def _order_found(self, side: str) -> str:
        table, names = self.setup.sample.tables[side == "B"], getattr(self.column, side.lower())
        if not names or not pc.any(pc.match_substring_regex(joined(table, names), _EITHER_WAY)).as_py():
            return "Work it out"
        order, assumed = dates.tell_order(joined(table, names))
        return f"{'Assumed' if assumed else 'Found'}: {order.replace('-', ' ')}"

    @property
    def examples(self) -> list[str]:
        return suggestion.examples(self.setup.sample.a, self.column.a)

    @property
    def examples_b(self) -> list[str]:
        return suggestion.examples(self.setup.sample.tables[1], self.column.b) if self.column.b else []

    @cached_property
    def notes(self) -> list[str]:
        if self.setup.method.uses_metrics:
            return [reason] if (reason := suggestion.unsuitable(self.setup, self.column)) else []
        unpaired = self.b is not None and not self.column.b
        return [] if unpaired else column_notes(self.setup.sample, self.column)

    def chosen(self) -> Column | None:
        """For a form whose fields are valid. None if the line is unticked."""
        if not self.step.cleaned_data[self.use.name]:
            return None
        if self.b is not None and not self.column.b:
            raise InputError(f"Choose the column of B to compare {self.column.label} with, or untick it.")
        return self.column.replace(metric=self.parameters.chosen()) if self.parameters else self.column
