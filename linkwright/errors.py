"""The errors that the engine raises on purpose."""


class InputError(ValueError):
    """The files or settings can't be used. The message is one line for the user: where, why, what to do."""


class LevelNotKept(InputError):
    """The saved scores don't reach down to the level. Run again with `spec.replace(keep_from=level)`."""

    def __init__(self, level: float) -> None:
        super().__init__(f"Too many pairs reach {level:.4g} to keep them all. Choose a higher level.")
        self.level = level
