"""A table or query in a database, written as `URL#TABLE` or `URL#SELECT …`.

A URL may hold a password, so no message quotes one, and a table is named without it.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING, TypeGuard

from linkwright.errors import InputError

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection

_SCHEME = r"[A-Za-z][\w+]+://"
# A password may hold a `#`. A query may hold an `@`, but only after a space.
_PARTS = re.compile(rf"(?P<url>{_SCHEME}(?:[^:/#]*:[^@\s]*@)?[^#]*)(?:#(?P<selection>.*))?", re.DOTALL)
_QUERY = re.compile(r"(\(|--|/\*|(select|with|values|table)[\s(*])", re.IGNORECASE)
_DRIVERS = {"postgres": "postgresql+psycopg2", "postgresql": "postgresql+psycopg2", "sqlite": "sqlite"}
_FORMS = "Write postgresql://USER:PASSWORD@HOST/DATABASE#TABLE or sqlite:///FILE#TABLE."


def is_url(location: object) -> TypeGuard[str]:
    """Only text can be one. A `Path` is always a file, whatever its name."""
    return isinstance(location, str) and re.match(_SCHEME, location) is not None


def without_passwords(message: str) -> str:
    """Return a message with the user and password of any URL in it hidden."""
    message = re.sub(rf"({_SCHEME})[^:/\s]*:.*@", r"\1***@", message)
    return re.sub(r"(?i)(password=)[^&#\s]+", r"\1***", message)


@dataclass(frozen=True)
class DatabaseTable:
    """Where rows are read from or written to."""

    url: "URL" = field(repr=False)
    selection: str = ""  # A table's name, with or without its schema's, or a query.
    # It is given each new connection before anything else is, and raises `InputError` to refuse it.
    check: Callable[["Connection"], None] | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, location: str) -> "DatabaseTable":
        from sqlalchemy import make_url
        from sqlalchemy.exc import ArgumentError

        parts = _PARTS.fullmatch(location)
        try:
            url = make_url(parts["url"] if parts else "")
        except (ArgumentError, ValueError):
            url = None
        if not parts or url is None:  # Raised out here, so that no traceback holds the parser's message.
            raise InputError(f"That database URL can't be read. {_FORMS}")
        driver = _DRIVERS.get(url.drivername.partition("+")[0].lower())
        if driver is None:
            raise InputError(f"Only PostgreSQL and SQLite can be reached by URL. {_FORMS}")
        selection = (parts["selection"] or "").strip()
        if driver == "sqlite":
            if url.host or url.username or url.query or not url.database:
                raise InputError("Write sqlite:///FILE#TABLE, or sqlite:////FOLDER/FILE#TABLE from the root.")
        elif "@" in f"{url.host}{url.database}{'' if _QUERY.match(selection) else selection}":
            raise InputError("The database URL has more than one @. In a password, write it as %40.")
        return cls(url.set(drivername=driver), selection)

    @property
    def is_sqlite(self) -> bool:
        return self.url.drivername == "sqlite"

    @property
    def is_query(self) -> bool:
        return _QUERY.match(self.selection) is not None

    @property
    def database(self) -> str:
        """The database's name, for messages."""
        return PurePath(self.url.database or "the database").name

    @property
    def name(self) -> str:
        """For messages and summaries. A query may quote values, so it is not repeated."""
        if self.is_query:
            return f"query on {self.database}"
        return self.selection or self.database
