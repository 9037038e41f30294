"""What the review buttons post. They name rows by number, which no later decision changes."""

from typing import get_args

from django import forms

from core.forms import ButtonForm
from linkwright.errors import InputError
from linkwright.sources.decisions import MAX_NOTE, Verdict

UNREADABLE = "That answer could not be read. Reload the page and try again."


class PairForm(ButtonForm):
    refusal = UNREADABLE
    one = forms.IntegerField()
    other = forms.IntegerField()


class VerdictForm(ButtonForm):
    refusal = UNREADABLE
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
