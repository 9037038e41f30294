"""Adding a metric, a column type or a method from the user's own code, for as long as the process lives."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.assign.assigner import Assigner
from linkwright.candidates import BLOCKERS
from linkwright.candidates.blocker import Blocker
from linkwright.compare.by_metric import NOT_COMPARED
from linkwright.compare.vectors import ByMetric, outcomes_of, similarity_of
from linkwright.declarations import Declaration, Registry
from linkwright.errors import InputError
from linkwright.methods import METHODS
from linkwright.methods.classic.stages import Stages
from linkwright.methods.method import Method
from linkwright.metrics import METRICS
from linkwright.metrics import metric as metrics
from linkwright.metrics.character_based import CharacterComparer
from linkwright.models.classic.scorer import ComparedPairs, ScoredPairs, Scorer
from linkwright.progress import Progress
from linkwright.schema import COLUMN_TYPES
from linkwright.schema.column_type import ColumnType
from linkwright.tables.cells import from_values

_REGISTRIES: dict[type, Registry] = {
    metrics.Metric: METRICS,
    ColumnType: COLUMN_TYPES,
    Method: METHODS,
    Blocker: BLOCKERS,
}


def register(declared: Declaration) -> None:
    """Add a `Metric`, `ColumnType`, `Method` or `Blocker`. Registering a name again replaces it."""
    for kind, registry in _REGISTRIES.items():
        if isinstance(declared, kind):
            return registry.add(declared)
    raise InputError(f"Register a Metric, ColumnType, Method or Blocker, not a {type(declared).__name__}.")


def register_metric(name: str, similarity: Callable[[str, str], float], *, threshold: float = 0.8) -> None:
    """Add a metric. `similarity` gets two values without case or accents, and returns from 0 to 1."""

    class ByFunction(CharacterComparer):
        def compare(self, left: np.ndarray, right: np.ndarray) -> metrics.Similarities:
            found = _shares(list(map(similarity, self._texts[left], self._texts[right])), len(left), name)
            return found, self.reaches(found)

        def min_shared(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
            return np.zeros(np.broadcast(one, other).shape)

    default = metrics.threshold(threshold)
    default.read(threshold)
    about = _described(name, similarity)
    register(metrics.Metric(**about, parameters=(default,), comparer=ByFunction, nanoseconds=1000))


def register_column_type(
    name: str, standardise: Callable[[str], str], *, header: str = "", like: str = "identifier"
) -> None:
    """Add a column type that is compared and weighed `like` a built-in one, after its own standardising.

    A column is given the type if the regular expression `header` finds its name, in small letters.
    """
    try:
        re.compile(header)
    except re.error as error:
        raise InputError(f"header is no regular expression: {error}.") from None
    model = COLUMN_TYPES[like]

    def parse(cells: pa.Array, column: Any) -> pa.Array:
        written = cells.dictionary_encode()
        forms = from_values(text and standardise(text) for text in written.dictionary.to_pylist())
        own = forms.take(written.indices)
        return model.parse(own, column) if model.parse else own

    by_header = replace(model, rank=0, header=header, fits=lambda sample: True, recognisers=())
    by_header = replace(by_header, is_vague=False, is_plain=False, find_columns=None, relates=None)
    # A splitter would fill the merged list from the parsed cells, and not from those as written.
    register(replace(by_header, parse=parse, splitter=None, **_described(name, standardise)))


def register_method(name: str, probability: Callable[[np.ndarray], Any]) -> None:
    """Add a method that takes the job's blocking and metrics, and `partners`.

    `probability` gets the similarities, of shape (pairs, columns) and NaN where a cell is empty. It returns
    a number from 0 to 1 for each pair.
    """

    class ByFunction(Scorer):
        def score(self, compared: ComparedPairs, progress: Progress) -> ScoredPairs:
            codes = compared.codes
            vectors = np.where(outcomes_of(codes) == NOT_COMPARED, np.nan, similarity_of(codes))
            return ScoredPairs(_shares(probability(vectors), len(vectors), name), calibrated=False)

    register(
        Stages(comparer=ByMetric(), scorer=ByFunction(), assigner=Assigner).method(
            **_described(name, probability)
        )
    )


def _described(name: str, function: Callable[..., Any]) -> dict[str, Any]:
    if not callable(function):
        raise InputError(f"{name} needs a function, not a {type(function).__name__}.")
    return {"name": name, "title": name, "help": function.__doc__ or ""}


def _shares(values: Any, count: int, name: str) -> np.ndarray:
    found = np.asarray(values)
    if found.shape != (count,) or found.dtype.kind not in "biuf" or not ((found >= 0) & (found <= 1)).all():
        raise InputError(f"The function of {name} must give each pair one number from 0 to 1.")
    return found.astype(float)
