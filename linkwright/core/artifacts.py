"""Plans, parts and scores as files, so that any process can take the next step. Nothing is pickled."""

import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from linkwright.core.scores import Histogram, Scores
from linkwright.core.spill import set_aside

File = Path | IO[bytes]
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Plan:
    shards: int  # At least one. Depends on the input alone, never on the machine.
    comparisons: int
    arrays: Arrays
    facts: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def prepared(self) -> dict[str, Any]:
        """What this process has made from the plan for one step, and can use again. It is never saved."""
        return {}


@dataclass(frozen=True)
class ShardOutput:
    """One shard's output."""

    arrays: Arrays
    histogram: Histogram | None = None  # The shards' histograms add up to the live charts.


def save(step: Plan | ShardOutput | Scores, file: File) -> None:
    """Write one step's output as an uncompressed `.npz` archive, whatever the file's name."""
    if isinstance(file, Path):
        with file.open("wb") as opened:
            return save(step, opened)
    arrays: dict[str, Any] = {}
    plain = {}
    for each in fields(step):
        value = getattr(step, each.name)
        if each.name in ("arrays", "histogram") and value is not None:
            named = value if each.name == "arrays" else vars(value)
            arrays |= {f"{each.name}/{name}": array for name, array in named.items() if array is not None}
        elif isinstance(value, pa.Table):
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, value.schema) as stream:
                stream.write_table(value)
            arrays[each.name] = np.frombuffer(sink.getvalue(), np.uint8)
        elif isinstance(value, np.ndarray):
            arrays[each.name] = value
        else:
            plain[each.name] = value
    text = json.dumps(plain, default=lambda value: value.tolist())
    return np.savez(file, allow_pickle=False, json=np.frombuffer(text.encode(), np.uint8), **arrays)


def load_plan(file: File) -> Plan:
    return Plan(**_load(file, arrays={}))


def load_part(file: File) -> ShardOutput:
    return ShardOutput(**_load(file, arrays={}))


def load_scores(file: File, *, pairs_only: bool = False) -> Scores:
    """With `pairs_only`, the prepared values and any draws, which are most of the file, are not read."""
    values = _load(file, skipped=("prepared", "draws") if pairs_only else ())
    for name in ("outcomes", "prepared", "draws"):
        if values.get(name) is not None:
            values[name] = pa.ipc.open_stream(pa.py_buffer(values[name])).read_all()
    if "one_a" in values:  # Format 1 knew two sources.
        values["unique"] = values.pop("one_a"), values.pop("one_b")
        values["satellites"] = values.pop("followers")
    values.pop("is_clustered", None)  # Scores from before `entity` was stored are clustered by their pairs.
    values["warnings"], values["unique"] = tuple(values["warnings"]), tuple(values["unique"])
    return Scores(**values)


def _load(file: File, skipped: tuple[str, ...] = (), **values: Any) -> dict[str, Any]:
    with np.load(file, allow_pickle=False) as archive:
        values |= json.loads(archive["json"].tobytes())
        for name in archive.files:
            if "/" in name:
                outer, inner = name.split("/", 1)
                values.setdefault(outer, {})[inner] = set_aside(archive[name])
            elif name not in ("json", *skipped):
                values[name] = set_aside(archive[name])
    if values.get("histogram"):
        values["histogram"] = Histogram(**values["histogram"])
    return values
