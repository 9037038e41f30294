"""The pages of people, teams, sharing and the audit trail."""
