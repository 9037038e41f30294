"""What the review buttons post. They name rows by number, which no later decision changes."""

from typing import Any, get_args

from django import forms

from linkwright.errors import InputError
from linkwright.sources.decisions import MAX_NOTE, Verdict

UNREADABLE = "That answer could not be read. Reload the page and try again."


class _Posted(forms.Form):
    def checked(self) -> dict[str, Any]:
        if not self.is_valid():
            raise InputError(UNREADABLE)
        return self.cleaned_data


class PairForm(_Posted):
    one = forms.IntegerField()
    other = forms.IntegerField()


class VerdictForm(_Posted):
    verdict = forms.ChoiceField(choices=[(verdict, verdict) for verdict in get_args(Verdict)])
    note = forms.CharField(max_length=MAX_NOTE, required=False)


class AnswerForm(PairForm, VerdictForm):
    pass


class PatternForm(VerdictForm):
    pattern = forms.CharField(strip=False)
    expected = forms.IntegerField()  # How many questions the page said that it has.


def row_numbers(texts: list[str]) -> list[int]:
    try:
        return [int(text) for text in texts]
    except ValueError:
        raise InputError(UNREADABLE) from None
