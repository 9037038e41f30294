"""/api/datasets: checking a dataset's quality, geocoding it and encoding it."""

from typing import Any, Literal
from uuid import UUID

from django.views.decorators.debug import sensitive_variables
from ninja import Router, Schema
from pydantic import Field, SecretStr

from core.http import UserRequest
from datasets.models import Dataset
from datasets.services import derive, downloads, quality
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Text
from recordlinkage_site.api.datasets import DatasetDetail, read, ready_rows
from recordlinkage_site.api.waiting import WAIT, Wait, wait_while

router = Router(tags=["Datasets"])


class Quality(Schema):
    status: Literal["unchecked", "checking", "checked", "failed"]
    error: str = ""
    columns: list[dict[str, Any]] = Field(default=[], description="The lines of quality.csv.")
    rules: int | None = None
    exceptions: int | None = None
    invalid: int | None = None


class NewGeocoded(Body):
    reference: UUID = Field(description="A dataset of addresses with their latitude and longitude.")
    name: Text = ""


class Encoding(Body):
    secret: SecretStr = Field(max_length=1000, description="It is neither stored nor logged.")
    id_column: Text | None = Field(default=None, description="If left out, rows are known by their number.")
    fields: list[Text] = Field(default=[], max_length=20, description="Each as FIELD or FIELD=COLUMN.")


@router.post("/{uuid:id}/quality", response=Quality)
def check_quality(request: UserRequest, id: UUID, wait: Wait = WAIT) -> Quality:
    """Has a worker check it, unless that has been done, and waits for the answer."""
    quality.ask(request.user, ready_rows(find(request, Dataset, id), wait))
    return get_quality(request, id, wait)


@router.get("/{uuid:id}/quality", response=Quality)
def get_quality(request: UserRequest, id: UUID, wait: Wait = 0) -> Quality:
    dataset = wait_while(find(request, Dataset, id), quality.is_running, wait)
    if quality.is_running(dataset):
        return Quality(status="checking")
    if (findings := quality.findings_of(dataset)) is None:
        return Quality(status="failed" if dataset.error else "unchecked", error=dataset.error)
    counts = {name: len(getattr(findings, name)) for name in ("rules", "exceptions", "invalid")}
    return Quality.model_validate({"status": "checked", "columns": findings.quality, **counts})


@router.get("/{uuid:id}/quality/{table}.csv")
def download_quality(request: UserRequest, id: UUID, table: str) -> Any:
    """`table` is quality, rules, exceptions or invalid."""
    return downloads.quality_table(request.user, find(request, Dataset, id), table, bom=False)


@router.post("/{uuid:id}/geocode", response=DatasetDetail)
def geocode_dataset(request: UserRequest, id: UUID, asked: NewGeocoded, wait: Wait = WAIT) -> Dataset:
    """A new dataset of the same rows, with their coordinates, precision and probability."""
    source, reference = (ready_rows(find(request, Dataset, each), wait) for each in (id, asked.reference))
    return read(derive.geocode(request.user, asked.name, source, reference), wait)


@router.get("/{uuid:id}/geocoded.csv")
def download_geocoded(request: UserRequest, id: UUID) -> Any:
    """The rows of a dataset that geocoding made."""
    return downloads.geocoded_rows(request.user, find(request, Dataset, id), bom=False)


@router.post("/{uuid:id}/encode")
@sensitive_variables()
def encode_dataset(request: UserRequest, id: UUID, asked: Encoding, wait: Wait = WAIT) -> Any:
    """Answers with the encoded file as CSV, for linking without names. Nothing of it is kept."""
    source = ready_rows(find(request, Dataset, id), wait)
    secret = asked.secret.get_secret_value()
    return downloads.encoded_file(request.user, source, secret, asked.id_column or None, asked.fields)
