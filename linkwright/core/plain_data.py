"""A partition's output as a file, which is read by mapping it into memory. Nothing is pickled.

An output is made of NumPy and Arrow arrays, NumPy's and JSON's single values, tuples, lists and
dictionaries. The file holds the arrays' bytes, then JSON that says how they nest, and then the place where
that JSON starts.
"""

import json
import mmap
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

_ALIGNMENT = 64  # Each array starts at a multiple of this, as Arrow asks.
_PLACE_BYTES = 8


def write(output: Any, path: Path) -> None:
    with path.open("wb") as file:
        layout = _written(output, file)
        place = file.tell()
        file.write(json.dumps(layout).encode() + place.to_bytes(_PLACE_BYTES))


def read(path: Path) -> Any:
    """Return what `write` was given. Its NumPy arrays can be changed, and that leaves the file as it is."""
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    place = int.from_bytes(mapped[-_PLACE_BYTES:])
    return _rebuilt(json.loads(mapped[place:-_PLACE_BYTES]), mapped)


def _written(value: Any, file: IO[bytes]) -> list[Any]:
    """Write a value's arrays. Return its layout: its kind, followed by what it takes to rebuild it."""
    if value is None or type(value) in (bool, int, float, str):
        return ["single", value]
    if type(value) in (tuple, list):  # A named tuple would lose its names.
        return [type(value).__name__, [_written(each, file) for each in value]]
    if type(value) is dict:
        return ["dict", _written(list(value.items()), file)]
    if isinstance(value, np.generic):
        return ["scalar", _written(np.asarray(value), file)]
    if isinstance(value, pa.ChunkedArray):
        return ["chunked", _written(value.chunks or [value.combine_chunks()], file)]
    file.write(bytes(-file.tell() % _ALIGNMENT))
    start = file.tell()
    # A mask and the names of a record's fields would be lost, and objects lie outside their array.
    if type(value) is np.ndarray and value.dtype.kind not in "OV":
        file.write(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
        return ["numpy", start, value.size, value.dtype.str, value.shape]
    if isinstance(value, pa.Array):
        batch = pa.record_batch([value], ["value"])
        with pa.ipc.new_stream(file, batch.schema) as stream:
            stream.write_batch(batch)
        return ["arrow", start]
    raise TypeError(f"A partition's output can't hold a {type(value).__name__}.")


def _rebuilt(layout: list[Any], mapped: mmap.mmap) -> Any:
    match layout:
        case ["tuple", items]:
            return tuple(_rebuilt(each, mapped) for each in items)
        case ["list", items]:
            return [_rebuilt(each, mapped) for each in items]
        case ["dict", items]:
            return dict(_rebuilt(items, mapped))
        case ["scalar", array]:
            return _rebuilt(array, mapped)[()]
        case ["chunked", chunks]:
            return pa.chunked_array(_rebuilt(chunks, mapped))
        case ["numpy", start, size, dtype, shape]:
            return np.frombuffer(mapped, dtype, size, start).reshape(shape)
        case ["arrow", start]:
            return pa.ipc.open_stream(pa.py_buffer(mapped)[start:]).read_next_batch()["value"]
    return layout[1]
