"""The errors that the engine raises on purpose."""


class InputError(ValueError):
    """The files or settings can't be used. The message is one line for the user: where, why, what to do."""
