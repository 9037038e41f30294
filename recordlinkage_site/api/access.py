"""Who is asking, and the dataset or job that they may ask about."""

from typing import TypeVar
from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from ninja.security import HttpBearer

from core.errors import NotFound
from core.http import UserRequest
from core.models import Owned, Role
from recordlinkage_site.accounts.models import Token

Subject = TypeVar("Subject", bound=Owned)


class BearerToken(HttpBearer):
    """The only way in. A browser's session is none, so no other site can make a browser call the API."""

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := Token.user_of(token.strip()):
            request.user = user
        return user


def find(request: UserRequest, model: type[Subject], pk: UUID, role: Role = Role.VIEWER) -> Subject:
    """404 for what the user can't see, and 403 for what they see with too low a role."""
    kind = model._meta.verbose_name
    try:
        subject = model.get_for(request.user, pk, Role.VIEWER)
    except NotFound:
        raise NotFound(f"There is no {kind} {pk}, or it isn't shared with you.") from None
    if role > Role.VIEWER and not subject.allows(request.user, role):
        raise PermissionDenied(f"That takes the role {role.label.lower()} on this {kind}.")
    return subject
