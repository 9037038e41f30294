"""What the steps of the wizard have in common."""

from typing import Any, ClassVar

from django import forms
from django.http import QueryDict

from jobs.services.setup import Setup
from linkwright.errors import InputError


class Step(forms.Form):
    """One page of the wizard. Once it is valid, `result` is the setup with the user's answers in it."""

    slug: ClassVar[str]  # Its address, and the name of its template in jobs/wizard/.
    label: ClassVar[str]
    use_required_attribute = False  # The browser would otherwise refuse to go back from an unanswered step.

    def __init__(self, user: Any, setup: Setup, data: QueryDict | None = None, files: Any = None) -> None:
        super().__init__(data, files, label_suffix="")
        self.user, self.setup, self.result = user, setup, setup
        self.add_fields()

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        """Whether Next stops here. Other steps are reached from the review page."""
        return True

    @classmethod
    def is_done(cls, setup: Setup) -> bool:
        """Whether the later steps have what they need from this one."""
        return True

    def add_fields(self) -> None:
        raise NotImplementedError

    def apply(self) -> Setup:
        """The setup with `cleaned_data` in it. It may raise an `InputError`."""
        raise NotImplementedError

    def clean(self) -> None:
        if not self.errors:
            try:
                self.result = self.apply()
            except InputError as error:
                self.add_error(None, str(error))
