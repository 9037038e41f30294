"""Forms whose answers the engine or a service checks, by raising an `InputError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms

from linkwright.errors import InputError


@contextmanager
def shown_in_form(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """An `InputError` ends the block, and becomes an error of the form or of one of its fields."""
    try:
        yield
    except InputError as error:
        form.add_error(field, str(error))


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
