"""Log lines that hold no personal values."""

import logging
import traceback
from typing import Any

_OWN_LOGGERS = ("worker", "recordlinkage_site")


class Impersonal(logging.Formatter):
    """Leaves out what can quote a cell or a secret: an exception's message, and the address asked for."""

    def format(self, record: logging.LogRecord) -> str:
        # A library that logs an error often quotes it, or the address, in its own message.
        is_own = record.name.startswith(_OWN_LOGGERS)
        message = record.getMessage() if is_own or not record.exc_info else "An error was raised."
        if match := getattr(getattr(record, "request", None), "resolver_match", None):
            message = f"Status {getattr(record, 'status_code', 'unknown')} from /{match.route}"
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: {message}"
        return f"{line}\n{self.formatException(record.exc_info)}" if record.exc_info else line

    def formatException(self, exc_info: Any) -> str:
        kind, _, trace = exc_info
        return "".join(traceback.format_tb(trace)) + getattr(kind, "__qualname__", "")
