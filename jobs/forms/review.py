"""What the review buttons post. They name rows by number, which no later decision changes."""

from typing import Any, get_args

from django import forms

from linkwright.errors import InputError
from linkwright.sources.decisions import Verdict

UNREADABLE = "That answer could not be read. Reload the page and try again."


class PairForm(forms.Form):
    one = forms.IntegerField()
    other = forms.IntegerField()

    def checked(self) -> dict[str, Any]:
        if not self.is_valid():
            raise InputError(UNREADABLE)
        return self.cleaned_data


class AnswerForm(PairForm):
    verdict = forms.ChoiceField(choices=[(verdict, verdict) for verdict in get_args(Verdict)])


def row_numbers(texts: list[str]) -> list[int]:
    try:
        return [int(text) for text in texts]
    except ValueError:
        raise InputError(UNREADABLE) from None
