"""Having workers make datasets. Each function checks what it can at once, and raises `InputError`."""

from collections.abc import Iterator

import pyarrow as pa
from django.contrib.auth.models import User
from django.db import transaction

from core.models import Role, audit
from core.services import subjects
from datasets.models import Dataset
from datasets.services import preview, store
from datasets.services.inference import likely_id, truth_for, visible_truth
from datasets.services.recipes import Geocoding, Mutation, Part, People, Preparation, Recipe
from linkwright.errors import InputError
from linkwright.geocoding.reference import point_columns
from linkwright.synth.mutation import Group, check_groups
from linkwright.synth.people import MAX_DUPLICATES
from linkwright.tables import slices
from linkwright.transform.fitting import BatchReader, keeps_column
from linkwright.transform.steps import reshape

_BYTES_A_ROW = 100  # Of invented people. It only says which worker may take the task.


@transaction.atomic
def make_people(user: User, name: str, how: People, sides: tuple[str, str] = ("A", "B")) -> list[Dataset]:
    """One list or two, each with the truth attached."""
    if not how.rows_b and how.share > MAX_DUPLICATES:
        raise InputError(f"share: At most {MAX_DUPLICATES} of one list's rows can be duplicates.")
    size = (how.rows + how.rows_b) * _BYTES_A_ROW
    truth = _queue_dataset(user, f"{name}: truth", how, "truth", size)
    if not how.rows_b:
        return [_queue_dataset(user, name, how, "list", size, truth=truth)]
    parts: dict[Part, str] = {"a": f"{name} {sides[0]}", "b": f"{name} {sides[1]}"}
    return [_queue_dataset(user, title, how, part, size, truth=truth) for part, title in parts.items()]


@transaction.atomic
def make_copies(user: User, name: str, source: Dataset, how: Mutation) -> Dataset:
    """Mutated copies of some rows, with the truth attached. A source still being made is waited for."""
    source.lock(user, Role.VIEWER)
    groups = [Group.parse(group) for group in how.groups]
    if source.is_ready:
        if unknown := [name for name in how.exclude if name not in source.columns]:
            raise InputError(f"{source.name} has no column {unknown[0]!r}.")
        truth = visible_truth(user, truth_for(source))
        how = how.replace(id_column=likely_id(source), truth=truth.pk if truth else None)
        mutable = [column for column in source.columns if column not in (how.id_column, *how.exclude)]
        check_groups(groups, source.name, source.rows, mutable)
    edits = sum(group.rows * group.copies * (1 + group.mutations) for group in groups)
    size = source.size + edits * _BYTES_A_ROW
    truth = _queue_dataset(user, f"{name}: truth", how, "truth", size, source)
    return _queue_dataset(user, name, how, "list" if how.together else "b", size, source, truth)


@transaction.atomic
def prepare(user: User, name: str, source: Dataset, how: Preparation) -> Dataset:
    """A new dataset with the steps taken. It keeps the source's truth, unless a step changes its ids."""
    source.lock(user, Role.VIEWER)
    if not how.steps:
        raise InputError("Add at least one step first.")
    before = preview.sample(source)
    reshape(before, how.steps)  # Refuses a step that can't be taken.
    id_column = likely_id(source)
    keeps_ids = id_column is None or keeps_column(before, how.steps, id_column, batch_reader(source))
    truth = visible_truth(user, source.truth) if keeps_ids else None
    return _queue_dataset(user, name, how, "list", source.size, source, truth)


@transaction.atomic
def geocode(user: User, name: str, source: Dataset, reference: Dataset) -> Dataset:
    """A new dataset of the source's rows with their coordinates. It holds values of both datasets."""
    for each in sorted((source, reference), key=lambda each: each.pk):
        each.lock(user, Role.VIEWER)
    point_columns(reference.name, reference.columns)  # Refuses a file that has none.
    how = Geocoding(source=source.pk, reference=reference.pk, id_column=likely_id(source))
    name = name or f"{source.name} (geocoded)"
    return _queue_dataset(user, name, how, "list", source.size + reference.size, source, reference=reference)


def batch_reader(dataset: Dataset) -> BatchReader:
    """For what a preparation must know of all the rows, and can't tell from a sample."""

    def read(columns: list[str]) -> Iterator[pa.Table]:
        with store.open_rows(dataset) as file:
            yield from slices.read_batches(file, columns)

    return read


def _queue_dataset(
    user: User,
    name: str,
    how: People | Mutation | Preparation | Geocoding,
    part: Part,
    size: int,
    source: Dataset | None = None,
    truth: Dataset | None = None,
    reference: Dataset | None = None,
) -> Dataset:
    name = subjects.tidy_name(name)
    kind = Dataset.Kind.TRUTH if part == "truth" else Dataset.Kind.ROWS
    recipe = Recipe(how=how, part=part).model_dump(mode="json")
    dataset = Dataset(owner=user, name=name, kind=kind, file_name=name, size=size, recipe=recipe, truth=truth)
    store.start_reading(dataset)
    if sources := [each for each in (source, reference) if each]:
        dataset.sources.set(sources)
        dataset.derive_from(user, sources)
    audit(user, "make", dataset, how.kind)
    return dataset
