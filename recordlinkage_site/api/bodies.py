"""What requests and answers have in common.

What no database or number type can hold is refused here, before any view sees it.
"""

import math
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Schema
from ninja.parser import Parser
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json

from core.models.sharing import NAME_LENGTH

_LARGEST = 2**63 - 1

Text = Annotated[str, Field(max_length=NAME_LENGTH, pattern=r"^[^\x00]*$")]
Number = Annotated[int, Field(ge=0, le=_LARGEST)]
Json = dict[str, Any]  # What an operation returns, for its `response` schema to check and send.
Item = TypeVar("Item")
FILE = {"responses": {200: {"description": "The file", "content": {"*/*": {}}}}}  # As `openapi_extra`.


class Body(BaseModel):
    """A misspelt field is refused, where passing over it would give a result that wasn't asked for."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Window(Schema):
    offset: Number = 0
    limit: int = Field(default=100, ge=1, le=1000)

    @property
    def lines(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    def page(self, items: Any, show: Callable[[list[Any]], list[Any]] = list) -> dict[str, Any]:
        """Return a `Page` of a sequence or a queryset. `show` is given only the items in this window."""
        count = items.count() if isinstance(items, QuerySet) else len(items)
        return {"count": count, "items": show(list(items[:count][self.lines]))}


class Page(Schema, Generic[Item]):
    count: int = Field(description="Of all items, not only these.")
    items: list[Item]


class NamedLine(Schema):
    id: UUID
    name: str
    created: datetime


class OwnedLine(NamedLine):
    owner: str = Field(validation_alias="owner.username")


class Strict(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        """JSON, or a form whose objects are written as JSON. `curl -d` labels both as a form."""
        is_urlencoded = request.content_type == "application/x-www-form-urlencoded"
        is_multipart = request.content_type == "multipart/form-data"
        if is_multipart or (is_urlencoded and not request.body.lstrip().startswith(b"{")):
            fields = request.POST.dict()
            return _checked({k: _json(v.encode()) if v.startswith("{") else v for k, v in fields.items()})
        return _checked(_json(request.body.removeprefix(b"\xef\xbb\xbf")))


def _json(text: bytes) -> Any:
    try:
        # Unlike the standard parser, this one refuses lone surrogates and limits nesting.
        return from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise ValueError(f"It is not valid JSON: {error}.") from None


def _checked(value: Any) -> Any:
    if isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _checked(part)
    elif isinstance(value, str) and "\0" in value:
        raise ValueError("It holds a NUL character.")
    elif (isinstance(value, int) and abs(value) > _LARGEST) or (
        isinstance(value, float) and math.isinf(value)
    ):
        raise ValueError("It holds a number that is too large.")
    return value
