"""Only someone who is signed in may send a large request, and only one that the disk has room for.

Waitress stores a request's whole body before Django sees it, so anyone could otherwise fill the disk.
"""

import io
import tempfile
from contextlib import closing
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, parse_cookie
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from core import storage
from recordlinkage_site.accounts.models import Token
from recordlinkage_site.server.full_disk import NO_ROOM_HEADER
from recordlinkage_site.server.request_body import SEGMENT_BYTES, SegmentedBody

MAX_BYTES_IN_MEMORY = 512 * 2**10


class Parser(HTTPRequestParser):
    body_rcv: Any
    expect_continue: bool

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is None:
            return
        body = self.body_rcv.buf = _Body(self.headers, self.content_length)
        if self.expect_continue and self.content_length >= MAX_BYTES_IN_MEMORY and not body.admit():
            # This client asks before it sends, so it can be refused without sending anything.
            self.body_rcv, self.expect_continue = None, False
            self.headers["CONNECTION"] = "close"


class Channel(HTTPChannel):
    """One client's connection."""

    parser_class = Parser

    def writable(self) -> bool:
        # Waitress closes an idle connection when it can next write to it. If the client has stopped reading
        # that is never, and its download would stay on the disk.
        if self.will_close and not self.requests:
            self.handle_close()
            return False
        return bool(super().writable())

    def handle_close(self) -> None:
        if self.request is not None:
            self.request.close()  # An upload that was broken off.
        super().handle_close()


class _Body:
    """Takes the place of waitress's buffer, and decides on the request before any of it goes to the disk.

    The rest of a refused body is read and dropped: closing the connection would hide Django's refusal.
    """

    def __init__(self, headers: dict[str, str], stated_bytes: int) -> None:
        self._headers, self._stated_bytes = headers, stated_bytes
        self._in_memory = bytearray()
        self._on_disk: SegmentedBody | None = None
        self._length = 0
        self._refused = False

    def __len__(self) -> int:
        return self._length

    def admit(self) -> bool:
        if not _is_signed_in(self._headers):
            # Whatever the database says later, no view may take a part of a file for the whole.
            self._headers.pop("AUTHORIZATION", None)
            self._headers.pop("COOKIE", None)
            self._refused = True
        elif not storage.has_room(tempfile.gettempdir(), self._stated_bytes + SEGMENT_BYTES):
            self._refuse_for_lack_of_room()
        return not self._refused

    def append(self, data: bytes) -> None:
        if self._refused:
            return
        self._in_memory += data
        self._length += len(data)
        if len(self._in_memory) >= MAX_BYTES_IN_MEMORY and (self._on_disk or self.admit()):
            self._move_to_disk()

    def _move_to_disk(self) -> None:
        try:
            # Others write to the disk meanwhile, and a chunked request states no length.
            storage.require_room(tempfile.gettempdir(), len(self._in_memory))
            self._on_disk = self._on_disk or SegmentedBody(Path(tempfile.mkdtemp()))
            self._on_disk.append(self._in_memory)
        except OSError:
            self._refuse_for_lack_of_room()
        self._in_memory.clear()

    def _refuse_for_lack_of_room(self) -> None:
        self._headers[NO_ROOM_HEADER] = "true"
        self._refused = True
        self.close()

    def getfile(self) -> IO[bytes]:
        if self._on_disk and not self._refused:
            self._move_to_disk()
        if self._refused:
            return io.BytesIO()
        return io.BufferedReader(self._on_disk) if self._on_disk else io.BytesIO(self._in_memory)

    def close(self) -> None:
        if self._on_disk:
            self._on_disk.close()


def _is_signed_in(headers: dict[str, str]) -> bool:
    request = HttpRequest()
    request.session = SessionStore(parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME))
    token = headers.get("AUTHORIZATION", "").partition(" ")[2].strip()
    try:
        with closing(connection):
            return bool(token and Token.find(token)) or get_user(request).is_authenticated
    except DatabaseError:
        return False
