"""Owners, teams and sharing, the audit log, and queued tasks."""

from core.models.audit import AuditEvent, audit
from core.models.sharing import DerivedGrant, Owned, Role, Share, Team
from core.models.task import Partition, PendingDeletion, Task

__all__ = [
    "AuditEvent",
    "DerivedGrant",
    "Owned",
    "Partition",
    "PendingDeletion",
    "Role",
    "Share",
    "Task",
    "Team",
    "audit",
]
