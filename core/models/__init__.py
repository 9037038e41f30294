"""Owners, teams and sharing, the audit log, and queued tasks."""

from core.models.audit import AuditEvent, audit
from core.models.sharing import NAME_LENGTH, DerivedGrant, Owned, Role, Share, Team, owned_models
from core.models.task import Partition, PendingDeletion, Task

__all__ = [
    "NAME_LENGTH",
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
    "owned_models",
]
