"""An object in an S3 bucket as a seekable file, fetched in a few bounded ranges."""

import io
from collections import deque
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

MIN_FETCH, MAX_FETCH = 2**19, 2**24  # Bytes. A row group of a dataset is about as large as the first.
_GROWTH = 4
_KEPT_RANGES = 2
_ATTEMPTS = 3  # boto3 repeats a request that fails, but not one whose body is cut short.


class BucketFile(io.RawIOBase):
    """While reading moves forward in small steps, each range is larger than the last. A jump starts small.

    The first request is for the object's end, which tells its size and holds a Parquet file's footer.
    """

    def __init__(self, client: Any, bucket: str, key: str) -> None:
        super().__init__()
        self._client, self._object = client, {"Bucket": bucket, "Key": key}
        tail, self._size = self._fetch(f"-{MIN_FETCH}")
        self._tail = self._size - len(tail), tail
        self._ranges: deque[tuple[int, bytes]] = deque(maxlen=_KEPT_RANGES)
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max((0, self._position, self._size)[whence] + offset, 0)
        return self._position

    def readall(self) -> bytes:
        return self.read(max(self._size - self._position, 0))

    def readinto(self, buffer: Any) -> int:
        target, done = memoryview(buffer).cast("B"), 0
        while done < len(target) and self._position < self._size:
            start, data = self._range_here(len(target) - done)
            piece = memoryview(data)[self._position - start :][: len(target) - done]
            target[done : done + len(piece)] = piece
            done, self._position = done + len(piece), self._position + len(piece)
        return done

    def _range_here(self, wanted: int) -> tuple[int, bytes]:
        """Return the start and the bytes of a range that holds the current position."""
        for start, data in (*self._ranges, self._tail):
            if start <= self._position < start + len(data):
                return start, data
        length = max(wanted, MIN_FETCH)
        if self._ranges:
            start, data = self._ranges[-1]
            if 0 <= self._position - start - len(data) <= MIN_FETCH:
                length = max(length, _GROWTH * len(data))
        end = min(self._position + min(length, MAX_FETCH), self._tail[0])
        self._ranges.append((self._position, self._fetch(f"{self._position}-{end - 1}")[0]))
        return self._ranges[-1]

    def _fetch(self, span: str, attempts: int = _ATTEMPTS) -> tuple[bytes, int]:
        """Return a range's bytes, and the size of the whole object."""
        try:
            answer = self._client.get_object(Range=f"bytes={span}", **self._object)
        except (BotoCoreError, ClientError) as error:
            code = error.response["Error"]["Code"] if isinstance(error, ClientError) else None
            if code == "InvalidRange" and span.startswith("-"):  # The object is empty.
                return b"", 0
            if code == "NoSuchKey":
                raise FileNotFoundError(self._object["Key"]) from None
            raise OSError(f"The bucket did not give {self._object['Key']}.") from error
        try:
            data = answer["Body"].read()
        except BotoCoreError as error:
            if attempts > 1:
                return self._fetch(span, attempts - 1)
            raise OSError(f"The bucket stopped sending {self._object['Key']}.") from error
        return data, int(answer.get("ContentRange", f"/{len(data)}").rpartition("/")[2])
