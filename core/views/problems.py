"""Telling the user why a button did nothing."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest

from linkwright.errors import InputError


@contextmanager
def told_to_user(request: HttpRequest) -> Iterator[None]:
    """An `InputError` ends the block, and its message shows on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
