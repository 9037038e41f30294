"""The page that prepares a dataset. Its steps are in its address, so the browser's Back takes one back."""

import json
from dataclasses import dataclass
from typing import Any

import pyarrow.compute as pc
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlencode

from core.forms import shown_in_form
from core.http import UserRequest
from core.models import Role
from core.views.problems import told_to_user
from core.views.subjects import Context
from datasets.forms.prepare import StepForm
from datasets.models import Dataset
from datasets.services import derive, preview
from datasets.services.recipes import Preparation
from datasets.views.frame import rows_tab
from linkwright.errors import InputError
from linkwright.tables.table import Table
from linkwright.transform.fitting import fitted_steps
from linkwright.transform.steps import MAX_STEPS, reshape

_SHOWN = 8  # Rows of the preview.


@dataclass(frozen=True)
class Side:
    """Some rows of a table, in the columns that the steps touch."""

    title: str
    columns: list[str]
    rows: list[list[tuple[str, bool]]]  # Each cell, and whether a step changed it.


@rows_tab("datasets/tools/prepare.html", post=Role.VIEWER)
def prepare(request: UserRequest, source: Dataset) -> Context | HttpResponse:
    before = after = preview.sample(source)
    read = derive.batch_reader(source)
    how, problem = Preparation(), None
    try:
        how = _parse(request.GET.get("steps", "[]"))
        how = how.replace(steps=fitted_steps(before, how.steps, read))
        after = reshape(before, how.steps)
    except InputError as error:
        problem = str(error)
    if request.method == "POST" and not problem:
        with told_to_user(request):
            made = derive.prepare(request.user, request.POST.get("name", ""), source, how)
            return redirect(made)
    form = StepForm(after.columns, request.GET if "action" in request.GET else None)
    if form.is_valid():
        with shown_in_form(form):
            if len(how.steps) == MAX_STEPS:
                raise InputError(
                    f"The limit is {MAX_STEPS} steps. Save these, and prepare the new dataset further."
                )
            longer = how.replace(steps=[*how.steps, form.step()])
            longer = longer.replace(steps=fitted_steps(before, longer.steps, read))
            reshape(before, longer.steps)
            return redirect(f"{request.path}?{urlencode({'steps': _written(longer)})}")
    return {
        "form": form,
        "written": _written(how),
        "steps": [
            (step, _written(how.replace(steps=how.steps[:at] + how.steps[at + 1 :])))
            for at, step in enumerate(how.steps)
        ],
        "problem": problem,
        "sampled": len(before),
        **_changes(before, after),
    }


def _parse(written: str) -> Preparation:
    try:
        return Preparation.parse({"steps": json.loads(written)})
    except (ValueError, RecursionError, InputError):
        raise InputError("The steps in this page’s address are damaged. Add them again.") from None


def _written(how: Preparation) -> str:
    return json.dumps(how.model_dump(mode="json", exclude_none=True)["steps"], separators=(",", ":"))


def _changes(before: Table, after: Table) -> dict[str, Any]:
    """The preview, which takes its rows in turn from those that each column's change touches."""
    touched = {}
    for name in after.columns:
        was = before.cells[name] if name in before.columns else ""
        rows = pc.indices_nonzero(pc.not_equal(after.cells[name], was).combine_chunks())
        if len(rows) or name not in before.columns:
            touched[name] = rows
    turns = (rows[turn].as_py() for turn in range(_SHOWN) for rows in touched.values() if turn < len(rows))
    shown = sorted(list(dict.fromkeys([*turns, *range(min(len(before), _SHOWN))]))[:_SHOWN])
    old = [n for n in before.columns if n in touched or f"{n}_flag" in touched or n not in after.columns]
    new = [name for name in after.columns if name in touched or name in old]

    if old:
        sides = [_side("Before", before, old, shown), _side("After", after, new, shown, before)]
    else:
        sides = [_side("As it is", before, before.columns, shown)]
    return {"sides": sides, "touched": {name: len(rows) for name, rows in touched.items()}.items()}


def _side(title: str, table: Table, columns: list[str], rows: list[int], before: Table | None = None) -> Side:
    def cell(name: str, row: int) -> tuple[str, bool]:
        value = table.cells[name][row]
        is_changed = before is not None and name in before.columns and value != before.cells[name][row]
        return value.as_py(), is_changed

    return Side(title, columns, [[cell(name, row) for name in columns] for row in rows])
