"""Where a large request waits between arriving and being read."""

import io
import shutil
from collections import deque
from pathlib import Path
from typing import Any

SEGMENT_BYTES = 4 * 2**20


class SegmentedBody(io.RawIOBase):
    """Bytes that are written once and then read once, in a row of temporary files.

    Each file is deleted as soon as it has been read. So while Django copies an upload out of the request,
    the two together take the room of one.
    """

    def __init__(self, folder: Path) -> None:
        """The folder is empty, and is removed on closing."""
        self._folder = folder
        self._segments: deque[Path] = deque()
        self._read_from = 0  # Within the first segment.

    def append(self, data: bytes | bytearray) -> None:
        if not self._segments or self._segments[-1].stat().st_size >= SEGMENT_BYTES:
            self._segments.append(self._folder / str(len(self._segments)))
        with self._segments[-1].open("ab") as segment:
            segment.write(data)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while self._segments:
            with self._segments[0].open("rb") as segment:
                segment.seek(self._read_from)
                count = segment.readinto(buffer)
            if count:
                self._read_from += count
                return count
            self._segments.popleft().unlink()
            self._read_from = 0
        return 0

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        super().close()
