"""The three ways to set where linking and reviewing start: costs, error bounds and named actions."""

from typing import Any

from django import forms
from django.http import QueryDict

from core.figures import number
from core.forms import ButtonForm
from jobs.models import Job
from linkwright.errors import InputError
from linkwright.evaluate.costs import OUTCOMES
from linkwright.spec import MAX_MONEY, Action, Costs, ErrorBounds

_MAX_ACTIONS = 12


def money_field(
    label: str, help_text: str = "", *, required: bool = True, minimum: float = 0
) -> forms.FloatField:
    return forms.FloatField(
        label=label, help_text=help_text, required=required, min_value=minimum, max_value=MAX_MONEY
    )


def _as_typed(fields: dict[str, Any]) -> dict[str, Any]:
    """10, and not 10.0."""
    return {name: f"{v:.12g}" if isinstance(v, int | float) else v for name, v in fields.items()}


class CostsForm(forms.Form):
    wrong_link = money_field("A wrong link costs", "Two different people treated as one.")
    missed_link = money_field("A missed link costs", "One person left in twice.")
    review = money_field("A review costs", "Leave it empty if nobody will review.", required=False)
    right_link = money_field("A right link earns", "Often nothing.")
    currency = forms.CharField(label="Currency", help_text="Such as EUR or $.", max_length=12, required=False)

    def __init__(self, job: Job, data: QueryDict | None) -> None:
        super().__init__(data, initial=_as_typed(dict(job.spec.costs or Costs())))

    def bands(self) -> dict[str, Any]:
        return {"costs": Costs.parse(self.cleaned_data)}


class BoundsForm(forms.Form):
    wrong_links = forms.FloatField(
        label="Share of non-matching pairs that may be linked (μ)", min_value=0, max_value=1
    )
    missed_links = forms.FloatField(
        label="Share of matches that may be refused unseen (λ)",
        help_text="0.01 is one match in a hundred.",
        min_value=0,
        max_value=1,
    )

    def __init__(self, job: Job, data: QueryDict | None) -> None:
        super().__init__(data, initial=_as_typed(dict(job.spec.error_bounds or {})))
        pairs = max(job.summary["counts"]["possible_pairs"], 1)
        ten = number(float(f"{min(10 / pairs, 1):.1g}"), 20 if pairs > 10**9 else 10)
        self.fields["wrong_links"].help_text = f"With {pairs:,} pairs, {ten} allows about ten wrong links."

    def bands(self) -> dict[str, Any]:
        return {"error_bounds": ErrorBounds.parse(self.cleaned_data)}


class _ActionForm(forms.Form):
    name = forms.CharField(label="Action", max_length=60)
    decision = forms.ChoiceField(
        label="The pair counts as", choices=[("", ""), *((each, each.capitalize()) for each in OUTCOMES)]
    )
    if_match = money_field("Cost if a match", minimum=-MAX_MONEY)
    if_not = money_field("Cost if not", minimum=-MAX_MONEY)


class _ActionLines(forms.BaseFormSet):
    """The job's actions and some empty lines. Emptying a line removes its action."""

    def __init__(self, job: Job, data: QueryDict | None) -> None:
        actions = [_as_typed(dict(action)) for action in job.spec.actions]
        lines = (actions + [{}] * (2 if actions else 4))[:_MAX_ACTIONS]
        options = {"empty_permitted": True}
        super().__init__(data, initial=lines if data is None else None, form_kwargs=options, prefix="action")

    def bands(self) -> dict[str, Any]:
        actions = [Action.parse(line) for line in self.cleaned_data if line]
        if len(actions) < 2:
            raise InputError("Name at least two actions to choose between.")
        return {"actions": actions}


ActionsForm = forms.formset_factory(
    _ActionForm, _ActionLines, extra=0, max_num=_MAX_ACTIONS, validate_max=True
)
WAYS: dict[str, Any] = {"costs": CostsForm, "error_bounds": BoundsForm, "actions": ActionsForm}


class Stakes(ButtonForm):
    refusal = "The cut-off was not changed. Give a reward and a penalty from 0 up."
    reward = money_field("Reward for a right link")
    penalty = money_field("Penalty for a wrong link")

    def mirror(self) -> None:
        """Have what is typed copied into the form of jobs/result/use_level.html."""
        for name, field in self.fields.items():
            field.widget.attrs["data-mirror"] = f"use-{name}"
