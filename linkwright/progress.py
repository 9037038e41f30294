"""How long work tells its caller where it is."""

from dataclasses import dataclass


class Progress:
    """Ignores every report. A subclass shows or stores them, and cancels the work by raising."""

    def advance(self, done: float, doing: str) -> None:
        """`done` runs from 0 to 1, and `doing` names the step in the user's words."""

    def part(self, start: float, end: float) -> "Progress":
        """Progress for a step that takes this one from `start` to `end`."""
        return _Part(self, start, end)


@dataclass(frozen=True)
class _Part(Progress):
    whole: Progress
    start: float
    end: float

    def advance(self, done: float, doing: str) -> None:
        self.whole.advance(self.start + done * (self.end - self.start), doing)


SILENT = Progress()
