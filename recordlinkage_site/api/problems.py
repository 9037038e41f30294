"""Every refusal is `{"detail": "one sentence"}`."""

from typing import Any

from django.conf import settings
from django.core.exceptions import BadRequest, PermissionDenied, RequestDataTooBig, SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from ninja.errors import AuthenticationError, HttpError, ValidationError

from core.errors import NotFound
from jobs.results.files import NotCurrent
from linkwright.errors import InputError
from linkwright.lists import ListBusy, NotInList, WasErased

_UNREADABLE = (SuspiciousOperation, BadRequest, MultiPartParserError)
REFUSALS = (InputError, NotFound, PermissionDenied, ValidationError, HttpError, Http404, *_UNREADABLE)
_BODY = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
DESCRIBED = {"description": "Refused, with the cause", "content": {"application/json": {"schema": _BODY}}}


def refusal(request: HttpRequest, error: Any) -> HttpResponse:
    status, detail = _explained(error)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if status == 503:
        headers["Retry-After"] = "5"
    return JsonResponse({"detail": detail}, status=status, headers=headers)


def _explained(error: Exception) -> tuple[int, str]:
    match error:
        case AuthenticationError():
            return 401, "Send a valid API token in the header `Authorization: Bearer TOKEN`."
        case HttpError(__cause__=ValueError() as cause):
            return 400, f"The request's body can't be used. {cause}"
        case HttpError():
            return error.status_code, str(error)
        case PermissionDenied():
            return 403, str(error)
        case Http404() | NotFound() | NotInList():
            return 404, str(error) or "There is no such thing."
        case NotCurrent() | WasErased():
            return 409, str(error)
        case ListBusy():
            return 503, str(error)
        case InputError():
            return 422, str(error)
        case ValidationError():
            return 422, " ".join(map(_field_problem, error.errors[:3]))
        case RequestDataTooBig():
            return 413, f"Apart from a file, a body may have {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes."
    return 400, f"The request can't be read: {error}"


def _field_problem(error: dict[str, Any]) -> str:
    place, *names = error["loc"]
    if place == "body":
        names = names[1:]  # The first is the name of the view's argument.
    if error["type"] == "extra_forbidden":
        message = "There is no such field"
    else:
        message = error["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{'.'.join(map(str, names)) or place}: {message}."
