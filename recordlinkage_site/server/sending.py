"""Every download is written out whole before any of it is sent.

It then has a length, by which a client or a proxy can tell that it was cut short. And waitress sends a file
from its own loop, so a slow client holds none of the threads that answer pages.
"""

import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from typing import IO, Any

from django.http import FileResponse, HttpRequest

from core import storage
from recordlinkage_site.middleware import View

MAX_BYTES_IN_MEMORY = 4 * 2**20  # A download up to this size needs no room on the disk.


def whole_downloads(respond: View) -> View:
    def with_length(request: HttpRequest) -> Any:
        response: Any = respond(request)
        if not response.streaming or isinstance(response, FileResponse):
            return response
        file = _written_out(response.streaming_content)
        whole = FileResponse(file, status=response.status_code, content_type=response["Content-Type"])
        for name, value in response.items():
            whole[name] = value
        whole.cookies = response.cookies
        return whole

    return with_length


def _written_out(chunks: Iterable[bytes]) -> IO[bytes]:
    """The file has no name, so nothing is left of it once it is closed or the server is killed."""
    with ExitStack() as unless_whole:
        file = unless_whole.enter_context(tempfile.SpooledTemporaryFile(MAX_BYTES_IN_MEMORY))
        for chunk in chunks:
            if file.tell() + len(chunk) > MAX_BYTES_IN_MEMORY:
                storage.require_room(tempfile.gettempdir(), len(chunk))
            file.write(chunk)
        file.seek(0)
        unless_whole.pop_all()
    return file
