"""Small jobs whose scores are given, so that a test says exactly what the model thought."""

import csv
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa

from linkwright import pipeline
from linkwright.core.scores import Scores
from linkwright.results.folder import download
from linkwright.sources.decisions import Decision
from linkwright.spec import Spec
from linkwright.tables.table import Table


def table(text, name="a.csv"):
    header, *rows = csv.reader(line.strip() for line in text.strip().splitlines())
    return Table(
        name, pa.table([pa.array(cells, pa.large_string()) for cells in zip(*rows, strict=True)], header)
    )


def named(*ids):
    return table("id,name\n" + "\n".join(f"{each},Name {each}" for each in ids))


def concluded(a, b=None, *, pairs, decisions=(), truth=None, kept_from=0.001, entity=None, **settings):
    """`pairs` maps two ids, unique through both files, to their probability. `entity` is as in `Scores`."""
    spec = Spec.parse({"id_a": "id", "columns": [a.columns[1]], **settings})
    inputs = pipeline.load(spec, *([a] if b is None else [a, b]), truth=truth, decisions=decisions)
    row = {row_id: number for number, row_id in enumerate(inputs.ids.to_pylist())}
    scored = np.array(sorted((*sorted((row[x], row[y])), p) for (x, y), p in pairs.items())).reshape(-1, 3)
    left, right = scored.T[:2].astype(np.int32)
    outcomes = pa.table({"name": pa.array(["same"] * len(left), pa.string()).dictionary_encode()})
    scores = Scores(left, right, scored[:, 2].copy(), outcomes, None, kept_from, 0.5, len(left))
    scores = replace(scores, entity=None if entity is None else np.array(entity, np.int32))
    return pipeline.finalise(inputs, pipeline.resolve_spec(inputs, spec), scores)


def lines(result, name):
    return download(result, name).to_pylist()


def groups(result):
    """The entities of several rows, as sorted strings of their ids."""
    members = {}
    for row in lines(result, "entities"):
        members.setdefault(row["entity_id"], []).append(row["id"])
    return sorted(" ".join(sorted(ids)) for ids in members.values() if len(ids) > 1)


def decided(result):
    return {(row["id_a"], row["id_b"]): row["decision"] for row in lines(result, "links")}


def answers(result, *verdicts, reason="doubt"):
    """Decisions from (id, id, verdict), a minute apart."""
    ids, start = result.inputs.ids.to_pylist(), datetime(2030, 1, 1, tzinfo=UTC)
    return [
        Decision(
            a=result.names([ids.index(x)])[0],
            b=result.names([ids.index(y)])[0],
            verdict=verdict,
            by="ana",
            at=start + timedelta(minutes=n),
            reason=reason,
        )
        for n, (x, y, verdict) in enumerate(verdicts)
    ]
