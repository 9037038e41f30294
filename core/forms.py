"""Forms whose answers the engine or a service checks, by raising an `InputError`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, cast

from django import forms

from linkwright.errors import InputError


@contextmanager
def shown_in_form(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """An `InputError` ends the block, and becomes an error of the form or of one of its fields."""
    try:
        yield
    except InputError as error:
        form.add_error(field, str(error))


def set_choices(form: forms.BaseForm, name: str, choices: Iterable[tuple[str, str]]) -> None:
    """Fill a declared menu whose choices depend on what the form is about."""
    cast(forms.ChoiceField, form.fields[name]).choices = list(choices)


class ButtonForm(forms.Form):
    """What a button posts. No page shows it with its errors, so one message stands for them all."""

    refusal: ClassVar[str]

    def checked(self) -> dict[str, Any]:
        """Return the cleaned data, or raise an `InputError`."""
        if not self.is_valid():
            raise InputError(self.refusal)
        return self.cleaned_data


class ResultForm(forms.Form):
    """Once it is valid, `result` is what `apply` made of its answers."""

    use_required_attribute = False  # A browser would otherwise refuse to leave a page that is half filled in.

    def apply(self) -> Any:
        """Return the result of `cleaned_data`, or raise an `InputError`."""
        raise NotImplementedError

    def clean(self) -> None:
        if not self.errors:
            with shown_in_form(self):
                self.result = self.apply()
