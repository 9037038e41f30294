"""Finding, exporting and erasing one person, and how long uploads and jobs are kept."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.contrib.auth.models import User
from ninja import Query, Router, Schema
from pydantic import Field

from core.http import UserRequest
from core.models import Role
from linkwright.errors import InputError
from privacy.models import PersonRequest
from privacy.services import exporting, receipts, requests, retention
from privacy.services.searching import MAX_FINDINGS
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Json, Number, Page, Text, Window
from recordlinkage_site.api.waiting import WAIT, Wait, wait_while

router = Router(tags=["Erasure and retention"])

Days = Annotated[int | None, Field(ge=1, le=retention.MAX_DAYS, description="Null: no limit.")]


class PersonSearch(Body):
    words: Text = Field(description="A name, an e-mail address or a number.")


class ChosenRecords(Body):
    records: list[Number] = Field(max_length=MAX_FINDINGS, description="The `number` of each.")


class FoundRecord(Schema):
    number: int
    person: int = Field(description="Records with the same one are linked, or are copies of each other.")
    sure: bool = Field(description="False if it may be someone else's, or keeps them out of mailings.")
    why: str
    kind: str
    subject: UUID
    name: str
    place: str
    may_erase: bool
    cells: list[dict[str, str]] = Field(description="A dataset's row, or each record of a list's entity.")


class ReceiptLine(Schema):
    kind: str
    subject: str
    name: str
    text: str


class Receipt(Schema):
    erased: list[ReceiptLine]
    unreached: list[ReceiptLine]


class RequestLine(Schema):
    id: UUID
    status: str = Field(description="searching, found, erasing, erased or failed.")
    created: datetime
    finished: datetime | None
    error: str


class RequestDetail(RequestLine):
    records: list[FoundRecord]
    unsearched: list[dict[str, str]]
    receipt: Receipt | None


class ExportItem(Schema):
    kind: str
    name: str
    record: str
    held: dict[str, Any]


class RetentionDays(Body):
    upload_days: Days
    job_days: Days


def _detail(user: User, asked: PersonRequest, wait: float) -> Json:
    wait_while(asked, lambda each: each.is_active, wait)
    records = [
        {
            **{name: getattr(each.finding, name) for name in ("person", "why", "subject")},
            **{name: getattr(each, name) for name in ("number", "place", "may_erase")},
            "sure": each.finding.is_sure,
            "kind": str(each.subject._meta.verbose_name),
            "name": each.subject.name,
            "cells": each.records,
        }
        for each in requests.found(user, asked)
    ]
    receipt = {name: receipts.named(user, lines) for name, lines in asked.receipt.items()}
    return {name: getattr(asked, name) for name in RequestLine.model_fields} | {
        "records": records,
        "unsearched": asked.unsearched,
        "receipt": receipt if asked.status == PersonRequest.Status.ERASED else None,
    }


@router.get("/requests", response=Page[RequestLine])
def list_person_requests(request: UserRequest, window: Query[Window]) -> Json:
    return window.page(PersonRequest.for_user(request.user, Role.OWNER).values(*RequestLine.model_fields))


@router.post("/requests", response=RequestDetail)
def search_for_person(request: UserRequest, search: PersonSearch, wait: Wait = WAIT) -> Json:
    """Searches every dataset, job and list that you may see. It changes nothing."""
    return _detail(request.user, requests.search(request.user, search.words), wait)


@router.get("/requests/{uuid:id}", response=RequestDetail)
def get_person_request(request: UserRequest, id: UUID, wait: Wait = 0) -> Json:
    return _detail(request.user, find(request, PersonRequest, id, Role.OWNER), wait)


@router.post("/requests/{uuid:id}/export", response=list[ExportItem])
def export_person(request: UserRequest, id: UUID, choice: ChosenRecords) -> list[Json]:
    """The chosen records, with the merged rows and decisions that jobs and lists have of them."""
    return exporting.export(request.user, find(request, PersonRequest, id, Role.OWNER), choice.records)


@router.post("/requests/{uuid:id}/erase", response=RequestDetail)
def erase_person(request: UserRequest, id: UUID, choice: ChosenRecords, wait: Wait = WAIT) -> Json:
    """Erases the chosen records for good. Sent again after a failure, it carries on with the same ones."""
    asked = find(request, PersonRequest, id, Role.OWNER)
    if asked.chosen and set(asked.chosen) != set(choice.records):
        raise InputError("This request is already about other records. Search again.")
    if asked.status == PersonRequest.Status.FAILED and asked.chosen:
        requests.try_again(request.user, asked)
    else:
        requests.erase(request.user, asked, choice.records)
    return _detail(request.user, asked, wait)


@router.get("/retention", response=RetentionDays)
def get_retention(request: UserRequest) -> Json:
    now = retention.current()
    return {"upload_days": now.upload_days, "job_days": now.job_days}


@router.put("/retention", response=RetentionDays)
def set_retention(request: UserRequest, limits: RetentionDays) -> RetentionDays:
    """For admins. Whatever is older is deleted within a minute or so."""
    retention.change(request.user, limits.upload_days, limits.job_days)
    return limits
