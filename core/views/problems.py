"""Telling the user why a button or a form did nothing."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest

from linkwright.errors import InputError


@contextmanager
def told_to_user(request: HttpRequest) -> Iterator[None]:
    """An `InputError` ends the block, and its message shows on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


@contextmanager
def shown_in_form(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """An `InputError` ends the block, and becomes an error of the form or of one of its fields."""
    try:
        yield
    except InputError as error:
        form.add_error(field, str(error))
