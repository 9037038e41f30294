"""The controls of one thing to compare."""

import json
from collections.abc import Iterable
from functools import cached_property

import pyarrow.compute as pc
from django import forms

from jobs.forms.fields import Parameters, menu
from jobs.wizard import suggestion
from jobs.wizard.step import Step
from jobs.wizard.suggestion import Names
from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.metrics import METRICS
from linkwright.schema import COLUMN_TYPES, choosable_types
from linkwright.schema.notes import column_notes
from linkwright.sources.sources import joined
from linkwright.spec import Column
from linkwright.text import dates

_DATE_ORDERS = {"day-first": "Day first (31/12)", "month-first": "Month first (12/31)"}
_EITHER_WAY = r"^\s*\d\d?\D\d\d?\D"


class Line:
    """Adds its fields to the step, with names that start with its `key`.

    `column` and `names` follow what its menus show, so that a line can be redrawn after one of them changes.
    """

    def __init__(self, step: Step, number: int, column: Column, ticked: bool) -> None:
        self.step, self.setup, self.key = step, step.setup, f"c{number}"
        self.tables, self.label, self.proposed = step.setup.sample.tables, column.label, column
        self.use = self._add("use", forms.BooleanField(initial=ticked, required=False))
        self.names = suggestion.names_by_source(self.setup, column)
        # With up to two files, the line is named after the first file's column, which has no menu.
        self._asked = range(0 if len(self.tables) > 2 else 1, len(self.tables))
        for source in self._asked:
            self.names[source] = self._ask_names(source)
        places = [column.in_source(source).replace(names=names) for source, names in enumerate(self.names)]
        self.column = column.with_sources(places) if any(self.names) else column

        self.menus: list[forms.BoundField] = []
        if not self.setup.uses_metrics:
            self._ask_kind()
        self._ask_metric()

    def _add(self, name: str, field: forms.Field) -> forms.BoundField:
        self.step.fields[f"{self.key}-{name}"] = field
        return self.step[f"{self.key}-{name}"]

    def _ask(
        self, name: str, label: str, choices: Iterable[tuple[str, str]], saved: str | None
    ) -> tuple[forms.BoundField, str | None]:
        """Add a menu, and return it with what it shows."""
        options = dict(choices)
        field = self._add(name, menu(label, options.items(), saved))
        shown = field.value()
        return field, shown if shown and shown in options else None

    def _ask_names(self, source: int) -> Names:
        saved, table = self.names[source], self.tables[source]
        options: list[Names] = [(name,) for name in table.columns]
        if len(saved) > 1:
            options.insert(0, saved)
        label, blank = table.name, "–"
        if len(self.tables) == 2:
            label, blank = f"Column in {table.name}", "Choose a column"
        choices = [("", blank), *((json.dumps(option), " + ".join(option)) for option in options)]
        _, shown = self._ask(SOURCE_NAMES[source], label, choices, json.dumps(saved) if saved else None)
        return tuple(json.loads(shown or "[]"))

    def _ask_metric(self) -> None:
        saved, usual = self.column.metric, "As suits what it holds"
        if self.setup.uses_metrics:
            usual = f"Default: {METRICS[self.setup.spec.metric.name].title}"
        choices = [("", usual), *((metric.name, metric.title) for metric in METRICS)]
        self.metric, shown = self._ask("metric", "Metric", choices, saved.name if saved else None)
        self.parameters = Parameters(self.step, self.key, METRICS[shown], saved) if shown else None
        self.column = self.column.replace(metric=shown)

    def _ask_kind(self) -> None:
        by_title = sorted(choosable_types(), key=lambda each: each.title)
        choices = [("", "Work it out"), *((each.name, each.title) for each in by_title)]
        field, kind = self._ask("kind", "What it holds", choices, self.column.kind)
        self.menus.append(field)
        holds_dates = kind is not None and COLUMN_TYPES[kind].is_date
        places = []
        for source, names in enumerate(self.names):
            order = self._ask_date_order(source) if holds_dates and names else None
            places.append(self.column.in_source(source).replace(names=names, date_order=order))
        if any(self.names):
            self.column = self.column.with_sources(places).replace(kind=kind)

    def _ask_date_order(self, source: int) -> str | None:
        letter, cells = SOURCE_NAMES[source], joined(self.tables[source], self.names[source])
        found = "Work it out"
        if pc.any(pc.match_substring_regex(cells, _EITHER_WAY)).as_py():
            order, is_assumed = dates.tell_order(cells)
            found = f"{'Assumed' if is_assumed else 'Found'}: {order.replace('-', ' ')}"
        field, shown = self._ask(
            f"date_order_{letter}" if source else "date_order",
            f"Order of dates in {self.tables[source].name}" if len(self.tables) > 1 else "Order of dates",
            {"": found, **_DATE_ORDERS}.items(),
            self.column.in_source(source).date_order,
        )
        self.menus.append(field)
        return shown

    @property
    def file_name(self) -> str:
        """That of the file whose column the line is named after."""
        source, _ = suggestion.first_holder(self.setup, self.proposed)
        return self.tables[source].name

    @property
    def examples(self) -> list[str]:
        source, names = suggestion.first_holder(self.setup, self.proposed)
        return suggestion.examples(self.tables[source], names)

    @property
    def sources(self) -> list[tuple[forms.BoundField, list[str]]]:
        """The menu of each file that has one, with some values of the column that it shows."""
        menus = {at: self.step[f"{self.key}-{SOURCE_NAMES[at]}"] for at in self._asked}
        return [(field, suggestion.examples(self.tables[at], self.names[at])) for at, field in menus.items()]

    @property
    def is_unpaired(self) -> bool:
        """Whether it lacks the columns that it needs: one in each of two files, or in any of many."""
        return not (any(self.names) if len(self.tables) > 2 else all(self.names))

    @cached_property
    def notes(self) -> list[str]:
        if not any(self.names):
            return []
        if reason := suggestion.unsuitable(self.setup, self.column):
            return [reason]
        if self.setup.uses_metrics or self.is_unpaired:
            return []
        return column_notes(self.setup.sample, self.column)

    def chosen(self) -> Column | None:
        """Return the column that a valid form asks for, or None if the line is unticked."""
        if not self.step.cleaned_data[self.use.name]:
            return None
        if self.is_unpaired:
            wanted = "a column" if len(self.tables) > 2 else f"the column of {self.tables[1].name}"
            raise InputError(f"Choose {wanted} to compare {self.label} with, or untick it.")
        return self.column.replace(metric=self.parameters.chosen()) if self.parameters else self.column
