"""A job's datasets, loaded whole as the engine takes them."""

from collections.abc import Sequence

from datasets.models import Dataset
from datasets.services import store
from linkwright import pipeline
from linkwright.sources.decisions import Decision
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec


def load_inputs(
    spec: Spec, sources: Sequence[Dataset], truth: Dataset | None = None, decisions: Sequence[Decision] = ()
) -> Inputs:
    """Return every row in memory, which a page can afford only for small datasets."""
    true_pairs = store.load(truth) if truth else None
    return pipeline.load(spec, *map(store.load, sources), truth=true_pairs, decisions=decisions)


def rows_only(spec: Spec) -> Spec:
    """Return a spec with only the settings that say which pairs of rows the job is about."""
    return Spec(
        kind=spec.kind, merge_master=spec.merge_master, unique=spec.unique, has_duplicates=spec.has_duplicates
    )


def without_method(spec: Spec) -> Spec:
    """Return what a spec says about its rows and columns, with every setting of the method at its default."""
    # A column's own metric belongs to the method that it was chosen for.
    columns = dict.fromkeys(column.replace(metric=None) for column in spec.columns)
    naming = {name: getattr(spec, name) for name in ("id_a", "id_b", "more_ids", "truth_column")}
    return rows_only(spec).replace(**naming, columns=list(columns))
