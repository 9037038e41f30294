"""What the steps of the wizard have in common."""

from typing import Any, ClassVar

from django.contrib.auth.models import User
from django.http import QueryDict

from core.forms import ResultForm
from jobs.services.setup import Setup


class Step(ResultForm):
    """One page of the wizard. Once it is valid, `result` is the setup with the user's answers in it."""

    slug: ClassVar[str]  # Its address, and the name of its template in jobs/wizard/.
    label: ClassVar[str]
    result: Setup

    def __init__(self, user: User, setup: Setup, data: QueryDict | None = None, files: Any = None) -> None:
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
