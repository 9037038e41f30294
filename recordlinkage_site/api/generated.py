"""/api/datasets: invented people, mutated copies and prepared data."""

from typing import Annotated
from uuid import UUID

from ninja import Router
from pydantic import Field

from core.http import UserRequest
from datasets.models import Dataset
from datasets.services import derive
from datasets.services.recipes import Mutation, People, PeopleOptions, Preparation, Seed
from linkwright.transform.steps import MAX_STEPS, Step
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Text
from recordlinkage_site.api.datasets import DatasetDetail, read, ready_rows
from recordlinkage_site.api.waiting import WAIT, Wait

router = Router(tags=["Datasets"])


class NewPeople(PeopleOptions):
    name: Text = "Invented people"


class NewCopies(Body):
    name: Text = ""
    groups: list[Annotated[Text, Field(examples=["100:3:2"])]] = Field(
        default=[], max_length=200, description="Each as rows:mutations:copies."
    )
    exclude: list[Text] = Field(default=[], description="Columns that are copied unchanged.")
    letters_only: bool = False
    nicknames: bool = False
    together: bool = Field(default=False, description="The originals and their copies make one list.")
    seed: Seed = 0


class NewPrepared(Body):
    name: Text = ""
    steps: list[Step] = Field(default=[], max_length=MAX_STEPS)


@router.post("/people", response=list[DatasetDetail])
def make_people(request: UserRequest, people: NewPeople, wait: Wait = WAIT) -> list[Dataset]:
    """One list of invented people or two, each with its `truth`."""
    made = derive.make_people(request.user, people.name, People(**people.model_dump(exclude={"name"})))
    return [read(dataset, wait / len(made)) for dataset in made]


@router.post("/{uuid:id}/mutate", response=DatasetDetail)
def mutate_dataset(request: UserRequest, id: UUID, copies: NewCopies, wait: Wait = WAIT) -> Dataset:
    """A new dataset of mutated copies of some rows, with its `truth`."""
    source = ready_rows(find(request, Dataset, id), wait)
    how, name = Mutation(**copies.model_dump(exclude={"name"})), copies.name or f"{source.name} (test copies)"
    return read(derive.make_copies(request.user, name, source, how), wait)


@router.post("/{uuid:id}/prepare", response=DatasetDetail)
def prepare_dataset(request: UserRequest, id: UUID, prepared: NewPrepared, wait: Wait = WAIT) -> Dataset:
    """A new dataset, with columns split, joined, renamed, removed, standardised or flagged."""
    source = ready_rows(find(request, Dataset, id), wait)
    how, name = Preparation(steps=tuple(prepared.steps)), prepared.name or f"{source.name} (prepared)"
    return read(derive.prepare(request.user, name, source, how), wait)
