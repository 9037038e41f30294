"""Teams, sharing and the audit trail. Accounts, teams and tokens are changed in the browser only."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from django.http import Http404
from ninja import Query, Router, Schema
from pydantic import Field

from core.http import UserRequest
from core.models import Owned, Role, Team
from core.services import audit_log, sharing
from datasets.models import Dataset
from jobs.models import Job, Vocabulary
from lists.models import List
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Json, Page, Text, Window

router = Router(tags=["Teams"])


class TeamLine(Schema):
    name: str
    members: list[str]


class Grant(Body):
    team: Text = Field(description="Its name.")
    role: Literal["viewer", "reviewer", "editor"] | None = Field(description="Null takes its access away.")


class Event(Schema):
    time: datetime
    who: str
    action: str
    subject_kind: str
    subject: UUID | None
    name: str
    detail: str


@router.get("/teams", response=list[TeamLine])
def list_teams(request: UserRequest) -> list[Json]:
    return [{"name": team.name, "members": list(map(str, team.active))} for team in sharing.all_teams()]


def _shares(subject: Owned) -> list[dict[str, str]]:
    shares = sharing.shares_of(subject)
    return [{"team": each.team.name, "role": Role(each.role).name.lower()} for each in shares]


def _add_sharing(model: type[Owned]) -> None:
    kind = model._meta.model_name
    path = f"/{model._meta.verbose_name_plural}/{{uuid:id}}/shares"

    def named(name: str) -> Json:
        return {"operation_id": name, "url_name": name, "summary": name.replace("_", " ").title()}

    @router.get(path, response=list[Grant], **named(f"{kind}_shares"))
    def shares(request: UserRequest, id: UUID) -> list[Json]:
        return _shares(find(request, model, id, Role.OWNER))

    @router.post(path, response=list[Grant], **named(f"share_{kind}"))
    def share(request: UserRequest, id: UUID, grant: Grant) -> list[Json]:
        """Sets one team's role, and answers with every team's."""
        subject = find(request, model, id, Role.OWNER)
        team = Team.objects.filter(name__iexact=grant.team).first()
        if team is None:
            raise Http404(f"There is no team called {grant.team}.")
        sharing.share(request.user, subject, team, sharing.ROLES.get(grant.role or ""))
        return _shares(subject)


_add_sharing(Dataset)
_add_sharing(Job)
_add_sharing(List)
_add_sharing(Vocabulary)


@router.get("/audit", response=Page[Event])
def audit_trail(
    request: UserRequest, window: Query[Window], action: Text = "", subject: UUID | None = None, q: Text = ""
) -> Json:
    """Newest first: what you did, and what others did with your datasets and jobs. An admin sees all."""
    return window.page(audit_log.events(request.user, action=action, subject=subject, text=q))
