"""A whole job as one file: a zip of JSON, Arrow tables and its scores. Nothing in it is pickled."""

import io
import zipfile
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow as pa

from linkwright import pipeline
from linkwright.api.frames import Library, Origin
from linkwright.core import artifacts
from linkwright.errors import InputError
from linkwright.methods.saved import read_json
from linkwright.results.result import Result
from linkwright.sources.decisions import Decision
from linkwright.sources.edits import Edit
from linkwright.spec import Frozen, Spec
from linkwright.tables.cells import whole
from linkwright.tables.folders import staged
from linkwright.tables.table import Table

_MANIFEST, _SCORES = "job.json", "scores.npz"


class _Member(Frozen):
    role: Literal["source", "truth", "suppression"]
    name: str
    notes: tuple[str, ...]


class _Manifest(Frozen):
    version: Literal[1] = 1
    spec: Spec
    timings: dict[str, float]
    decisions: tuple[Decision, ...]
    edits: tuple[Edit, ...]
    tables: tuple[_Member, ...]  # The nth is `table-n.arrow`.
    library: Library
    blanks: int  # The nth is `types-n.arrow`.


class SavedJob(NamedTuple):
    result: Result
    truth: Table | None
    origin: Origin


def write_job(job: SavedJob, path: Path) -> None:
    """Write the file and then move it in, so that a failure leaves an earlier one whole."""
    result, inputs = job.result, job.result.inputs
    roles = {
        "source": inputs.tables,
        "truth": [] if job.truth is None else [job.truth],
        "suppression": inputs.suppression,
    }
    tables = [(role, table) for role, own in roles.items() for table in own]
    manifest = _Manifest.parse(
        {
            "spec": result.spec,
            "timings": result.timings,
            "decisions": inputs.reviews.decisions,
            "edits": inputs.edits,
            "tables": [{"role": role, "name": table.name, "notes": table.notes} for role, table in tables],
            "library": job.origin.library,
            "blanks": len(job.origin.blanks),
        }
    )
    members = {f"table-{at}.arrow": table.cells for at, (_, table) in enumerate(tables)}
    members |= {f"types-{at}.arrow": blank for at, blank in enumerate(job.origin.blanks)}
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} can't be written. Name a file in a folder that exists.")
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with staged(path.parent) as scratch, zipfile.ZipFile(scratch / path.name, "w") as archive:
        archive.writestr(_MANIFEST, manifest.model_dump_json())
        with archive.open(_SCORES, "w", force_zip64=True) as file:
            artifacts.save(result.scores, file)
        for name, cells in members.items():
            file = archive.open(name, "w", force_zip64=True)
            with file, pa.ipc.new_stream(file, cells.schema, options=options) as stream:
                stream.write_batch(pa.record_batch([*map(whole, cells.columns)], cells.schema))


def read_job(path: Path) -> SavedJob:
    """Read the file, and make the result again from its scores. No pair is compared."""
    try:
        with zipfile.ZipFile(path) as archive:
            fields = read_json(archive.read(_MANIFEST), str(path))
            if fields["version"] != 1:
                raise InputError(f"{path} was saved by a later Linkwright. Upgrade to open it.")
            manifest = _Manifest.parse(fields)

            def read(name: str) -> pa.Table:
                return pa.ipc.open_stream(archive.read(name)).read_all()

            tables: dict[str, list[Table]] = {"source": [], "truth": [], "suppression": []}
            for at, member in enumerate(manifest.tables):
                tables[member.role].append(Table(member.name, read(f"table-{at}.arrow"), member.notes))
            blanks = tuple(read(f"types-{at}.arrow") for at in range(manifest.blanks))
            scores = artifacts.load_scores(io.BytesIO(archive.read(_SCORES)))
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except (OSError, zipfile.BadZipFile, KeyError, TypeError, pa.ArrowException):
        raise InputError(f"{path} is not a whole saved job. Give a file that save_job wrote.") from None
    truth = next(iter(tables["truth"]), None)
    inputs = pipeline.load(
        manifest.spec,
        *tables["source"],
        truth=truth,
        decisions=manifest.decisions,
        edits=manifest.edits,
        suppression=tables["suppression"],
    )
    result = pipeline.finalise(inputs, manifest.spec, scores, manifest.timings)
    return SavedJob(result, truth, Origin(manifest.library, blanks))
