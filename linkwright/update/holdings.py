"""Which files a merged list holds already, so that folding one in again adds nobody.

Merging keeps one value of several, so the list alone can't show that it holds a row. A job's summary
therefore records a fingerprint of each whole file, and the next update's spec carries them on.
"""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa

from linkwright.core.hashing import mixed
from linkwright.errors import InputError
from linkwright.sources.decisions import key_text
from linkwright.sources.fingerprints import fingerprints, hash_cells
from linkwright.sources.inputs import Inputs
from linkwright.spec import Holdings, Spec

MAX_FILES = 100  # The latest ones are remembered.


def holdings_after(inputs: Inputs, spec: Spec, keys: np.ndarray, entity_ids: pa.Array) -> Holdings:
    """Return what a job's merged list holds. `keys` are the rows' fingerprints."""
    files = [_fingerprint(own) for own in inputs.scope.split(keys)]
    if spec.kind == "update":
        files = [*_held_files(inputs, spec), files[1]]
    entities = _fingerprint(hash_cells(entity_ids, "entity"))
    return Holdings(entities=entities, files=tuple(dict.fromkeys(files))[-MAX_FILES:])


def holds_new_file(inputs: Inputs, spec: Spec) -> bool:
    """Return whether an update's master list holds every row of the new file already."""
    files = _held_files(inputs, spec)
    return bool(files) and _fingerprint(fingerprints(inputs, spec)[inputs.scope.rows_of(1)]) in files


def holdings_beside(merged_list: Path) -> Holdings | None:
    """Return the holdings in the summary beside a merged list, if it is still there."""
    try:
        return Holdings.parse(json.loads(merged_list.with_name("summary.json").read_bytes())["holdings"])
    except (OSError, ValueError, KeyError, TypeError, InputError):
        return None


def _held_files(inputs: Inputs, spec: Spec) -> tuple[str, ...]:
    """Return the files that an update's master holds, or none if its entities have changed since."""
    if spec.kind != "update" or spec.holdings is None:
        return ()
    entities = _fingerprint(hash_cells(inputs.ids[inputs.scope.rows_of(0)], "entity"))
    return spec.holdings.files if entities == spec.holdings.entities else ()


def _fingerprint(keys: np.ndarray) -> str:
    """Return one fingerprint of all these rows, whatever their order."""
    return key_text(int(mixed(keys).sum()))
