"""Datasets, and what they have in common with jobs: owners, sharing, the audit trail and queued tasks."""

from datasets.models.audit import AuditEvent, audit
from datasets.models.dataset import Dataset
from datasets.models.sharing import Loan, Owned, Role, Share, Team
from datasets.models.task import Litter, Task

__all__ = ["AuditEvent", "Dataset", "Litter", "Loan", "Owned", "Role", "Share", "Task", "Team", "audit"]
