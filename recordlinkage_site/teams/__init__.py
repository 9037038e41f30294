"""Working together: people, teams, sharing and the audit trail."""
