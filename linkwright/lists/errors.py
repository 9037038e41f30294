"""The refusals of a list that a caller may want to tell apart."""

from linkwright.errors import InputError
from linkwright.lists.answers import LoadReport


class NotInList(InputError):
    """There is no such list, source, record or entity."""


class WasErased(InputError):
    """The record was erased, and may not return."""


class ListBusy(InputError):
    def __init__(self) -> None:
        super().__init__("Something else is changing this list. Try again when it has finished.")


class LoadHeld(InputError):
    """A load would delete or change an unusual share of its source. Nothing was changed."""

    def __init__(self, report: LoadReport) -> None:
        super().__init__(f"{report.hold} Nothing was changed. If that is right, confirm the load.")
        self.report = report
