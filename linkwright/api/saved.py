"""Opening what was saved earlier: a whole job, or a model from Splink."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linkwright.api.archive import read_job
from linkwright.api.linkage import Linkage
from linkwright.api.reading import FilePath
from linkwright.methods.saved import read_json
from linkwright.methods.splink_settings import from_settings


def load(path: FilePath) -> Linkage:
    """Return the job that `Linkage.save_job` wrote, with its rows, scores and decisions."""
    job = read_job(Path(path))
    return Linkage(job.result, job.truth, (), job.origin)


def from_splink(model: FilePath | Mapping[str, Any]) -> dict[str, Any]:
    """Return a trained Splink model, or the JSON file of one, as a saved model for `link(model=…)`.

    Whatever could not be carried over is listed under `["learned"]["left_out"]`, and warned of.
    """
    saved = from_settings(model if isinstance(model, Mapping) else read_json(model)).model_dump(mode="json")
    if left_out := saved["learned"]["left_out"]:
        warnings.warn(f"Not all of the Splink model was carried over. {' '.join(left_out)}", stacklevel=2)
    return saved
