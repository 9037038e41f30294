"""Plans, parts and scores as files, so that any process can take the next step. Nothing is pickled."""

import json
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from linkwright.models.method import Histogram, Part, Plan, Scores

File = Path | IO[bytes]


def save(step: Plan | Part | Scores, file: File) -> None:
    """Write one step's output as an uncompressed `.npz` archive, whatever the file's name."""
    if isinstance(file, Path):
        with file.open("wb") as opened:
            return save(step, opened)
    arrays: dict[str, Any] = {}
    plain = {}
    for field in fields(step):
        value = getattr(step, field.name)
        if field.name in ("arrays", "histogram") and value is not None:
            named = value if field.name == "arrays" else vars(value)
            arrays |= {f"{field.name}/{name}": array for name, array in named.items() if array is not None}
        elif isinstance(value, pa.Table):
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, value.schema) as stream:
                stream.write_table(value)
            arrays[field.name] = np.frombuffer(sink.getvalue(), np.uint8)
        elif isinstance(value, np.ndarray):
            arrays[field.name] = value
        else:
            plain[field.name] = value
    text = json.dumps(plain, default=lambda value: value.tolist())
    return np.savez(file, allow_pickle=False, json=np.frombuffer(text.encode(), np.uint8), **arrays)


def load_plan(file: File) -> Plan:
    return Plan(**_load(file, arrays={}))


def load_part(file: File) -> Part:
    return Part(**_load(file, arrays={}))


def load_scores(file: File) -> Scores:
    values = _load(file)
    for name in ("outcomes", "prepared"):
        if values[name] is not None:
            values[name] = pa.ipc.open_stream(pa.py_buffer(values[name])).read_all()
    values["warnings"] = tuple(values["warnings"])
    return Scores(**values)


def _load(file: File, **values: Any) -> dict[str, Any]:
    with np.load(file, allow_pickle=False) as archive:
        values |= json.loads(archive["json"].tobytes())
        for name in archive.files:
            if "/" in name:
                field, inner = name.split("/", 1)
                values.setdefault(field, {})[inner] = archive[name]
            elif name != "json":
                values[name] = archive[name]
    if values.get("histogram"):
        values["histogram"] = Histogram(**values["histogram"])
    return values
