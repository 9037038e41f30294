"""What `Dataset.recipe` holds, and how a worker follows it.

A recipe with a seed always gives the same rows, so each of its parts is made by a task of its own.
"""

from contextlib import suppress
from typing import Annotated, Literal
from uuid import UUID

import pyarrow as pa
from pydantic import Field

from datasets.models import Dataset
from datasets.services import store
from linkwright.errors import InputError
from linkwright.geocoding.matching import geocoded, with_coordinates
from linkwright.progress import Progress
from linkwright.spec import Frozen
from linkwright.synth.labelled_tables import Labelled, TwoFiles, labelled
from linkwright.synth.mutation import mutated
from linkwright.synth.people import generate, generate_two
from linkwright.tables.table import Table
from linkwright.transform.steps import MAX_STEPS, Step, reshape

# "list": one list with its duplicates. "a" and "b": the sides of a merge.
Part = Literal["list", "a", "b", "truth"]
MAX_PEOPLE = 5_000_000  # In one list. Each million takes a worker about 0.4 GB.
MAX_SEED = 2**32
Seed = Annotated[int, Field(ge=0, le=MAX_SEED, description="The same seed gives the same rows.")]


class PeopleOptions(Frozen):
    rows: int = Field(ge=1, le=MAX_PEOPLE)
    rows_b: int = Field(default=0, ge=0, le=MAX_PEOPLE, description="In a second list. 0 makes one list.")
    share: float = Field(
        default=0.25,
        ge=0,
        le=1,
        description="Of one list's rows that are duplicates, or of the shorter list that is in both.",
    )
    households: bool = True
    seed: Seed = 0


class People(PeopleOptions):
    kind: Literal["people"] = "people"

    def __str__(self) -> str:
        share = f"{100 * self.share:g}% {'of the shorter list in both' if self.rows_b else 'duplicates'}"
        people = "Invented people in households" if self.households else "Invented people"
        return f"{people}, with {share}, from seed {self.seed}."


class Mutation(Frozen):
    kind: Literal["mutation"] = "mutation"
    groups: tuple[str, ...]
    id_column: str | None = None  # None: the source's rows are known by their number.
    exclude: tuple[str, ...] = ()
    letters_only: bool = False
    nicknames: bool = False
    together: bool = False  # The originals and their copies make one list.
    truth: UUID | None = None  # Says which of the originals are the same already.
    seed: int = 0

    def __str__(self) -> str:
        spared = f", sparing {', '.join(self.exclude)}" if self.exclude else ""
        return f"Test copies in the batches {' '.join(self.groups)}{spared}, from seed {self.seed}."


class Preparation(Frozen):
    kind: Literal["preparation"] = "preparation"
    steps: tuple[Step, ...] = Field(default=(), max_length=MAX_STEPS)

    def __str__(self) -> str:
        return " ".join(f"{step}." for step in self.steps)


class Geocoding(Frozen):
    kind: Literal["geocoding"] = "geocoding"
    source: UUID
    reference: UUID
    id_column: str | None = None

    def __str__(self) -> str:
        return (
            "Each row was placed at its address, street, postcode or town. The last four columns say where."
        )


class Recipe(Frozen):
    how: Annotated[People | Mutation | Preparation | Geocoding, Field(discriminator="kind")]
    part: Part = "list"


def follow(dataset: Dataset, progress: Progress) -> pa.Table:
    """The rows of a dataset that has a recipe. Its source, if it has one, has been read."""
    recipe = Recipe.parse(dataset.recipe)
    how = recipe.how
    if isinstance(how, Preparation):
        return reshape(store.load(dataset.sources.get()), how.steps, progress).cells
    if isinstance(how, Geocoding):
        table = store.load(dataset.sources.get(pk=how.source))
        reference = store.load(dataset.sources.get(pk=how.reference))
        return with_coordinates(table, geocoded(table, reference, how.id_column, progress))
    if isinstance(how, People):
        made = _people(how)
    else:
        made = _copies(how, recipe.part, dataset.sources.get(), progress)
    if recipe.part == "truth":
        return made.truth()
    return (made if isinstance(made, Labelled) else getattr(made, recipe.part)).table.cells


def _people(how: People) -> Labelled | TwoFiles:
    if how.rows_b:
        return generate_two(how.rows, how.rows_b, how.seed, overlap=how.share, households=how.households)
    return generate(how.rows, how.seed, duplicates=how.share, households=how.households)


def _copies(how: Mutation, part: Part, source: Dataset, progress: Progress) -> Labelled | TwoFiles:
    table = store.load(source)
    originals = _with_known_duplicates(table, how)
    if originals is None:
        originals = labelled(table, how.id_column)
        if part == "truth" and not _is_made_without_duplicates(source):
            originals = originals.with_look_alikes(progress.part(0, 0.5))
            progress = progress.part(0.5, 1)
    options = {"letters_only": how.letters_only, "nicknames": how.nicknames}
    both = mutated(originals, how.groups, how.seed, exclude=how.exclude, progress=progress, **options)
    return both.together(how.seed) if how.together else both


def _with_known_duplicates(table: Table, how: Mutation) -> Labelled | None:
    if how.truth and (truth := Dataset.objects.filter(pk=how.truth).first()):
        # A truth that names rows of another file says nothing about duplicates within this one.
        with suppress(InputError):
            return labelled(table, how.id_column, store.load(truth))
    return None


def _is_made_without_duplicates(source: Dataset) -> bool:
    how = Recipe.parse(source.recipe).how if source.recipe else None
    return isinstance(how, People) and (how.rows_b > 0 or how.share == 0)
