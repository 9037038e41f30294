"""The record of who did what. It outlives what it tells of, so it holds no cell's value."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models

from core.models.sharing import NAME_LENGTH, Owned


class AuditEvent(models.Model):
    time = models.DateTimeField(auto_now_add=True, db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="audit_events")
    action = models.CharField(max_length=40)  # A verb: upload, run, download, decide, delete…
    subject = models.UUIDField(null=True, db_index=True)
    subject_kind = models.CharField(max_length=40, blank=True)
    subject_name = models.CharField(max_length=NAME_LENGTH, blank=True)
    detail = models.TextField(blank=True)

    class Meta:
        ordering = ["-time", "-id"]

    def __str__(self) -> str:
        return f"{self.user}: {self.action} {self.subject_kind} {self.subject_name}"


def audit(user: User, action: str, subject: Owned | None = None, detail: str = "") -> None:
    """Call it in the transaction that makes the change, so that neither is stored without the other."""
    event = AuditEvent(user=user, action=action, detail=detail)
    if subject is not None:
        event.subject, event.subject_name = subject.pk, subject.name
        event.subject_kind = str(subject._meta.verbose_name)
    event.save()
