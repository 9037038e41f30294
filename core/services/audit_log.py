"""Reading the audit trail. An admin sees all of it. Others see what they did, and what befell their own."""

from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Case, F, Q, QuerySet, Value, When

from core.models import AuditEvent, Role, owned_models

FIELDS = ("time", "who", "action", "subject_kind", "subject", "name", "detail")


def events(user: User, *, action: str = "", subject: UUID | None = None, text: str = "") -> QuerySet[Any]:
    """Newest first, each as a dictionary of `FIELDS`. `text` is looked for in the who, name and detail."""
    found = AuditEvent.objects.all()
    name: Any = F("subject_name")
    if not user.is_superuser:
        # What has been deleted has no owner, and counts as its maker's.
        made = AuditEvent.objects.filter(user=user, action__in=("upload", "make", "create"))
        own = Q(subject__in=made.values("subject"))
        for model in owned_models():
            own |= Q(subject__in=model.for_user(user, Role.OWNER).values("pk"))
        found = found.filter(own | Q(user=user))
        # Deleting a dataset deletes other people's jobs on it, whose names remain theirs.
        handed = AuditEvent.objects.filter(action="hand over", detail__endswith=f" to {user}")
        known = own | Q(subject__in=handed.values("subject")) | ~Q(action="delete")
        name = Case(When(known, then=name), default=Value(""))
    shown = found.annotate(who=F("user__username"), name=name)
    if action:
        shown = shown.filter(action=action)
    if subject:
        shown = shown.filter(subject=subject)
    if text:
        shown = shown.filter(Q(who__icontains=text) | Q(name__icontains=text) | Q(detail__icontains=text))
    return shown.values(*FIELDS)
