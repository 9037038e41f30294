"""What datasets and jobs have in common: owners, teams, the audit log, storage and the task queue."""
