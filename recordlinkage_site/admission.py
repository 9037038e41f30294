"""Only someone who is signed in may send a large request.

Waitress stores a request's whole body before Django sees it, so anyone could otherwise fill the disk.
"""

from contextlib import closing

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, parse_cookie
from waitress.buffers import OverflowableBuffer
from waitress.parser import HTTPRequestParser

from recordlinkage_site.accounts.models import Token


class Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow, self.headers)


class _Body(OverflowableBuffer):
    """Asks who is sending when it is about to move from memory to the disk.

    The rest of a stranger's body is read and dropped: closing the connection would hide Django's refusal.
    """

    def __init__(self, overflow: int, headers: dict[str, str]) -> None:
        super().__init__(overflow)
        self._headers = headers
        self._admitted: bool | None = None

    def append(self, data: bytes) -> None:
        if self._admitted is None and len(self) + len(data) >= self.overflow:
            self._admitted = _is_signed_in(self._headers)
            if not self._admitted:
                # Whatever the database says later, no view may take a part of a file for the whole.
                self._headers.pop("AUTHORIZATION", None)
                self._headers.pop("COOKIE", None)
        if self._admitted is not False:
            super().append(data)


def _is_signed_in(headers: dict[str, str]) -> bool:
    request = HttpRequest()
    request.session = SessionStore(parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME))
    token = headers.get("AUTHORIZATION", "").partition(" ")[2].strip()
    try:
        with closing(connection):
            return bool(token and Token.find(token)) or get_user(request).is_authenticated
    except DatabaseError:
        return False
