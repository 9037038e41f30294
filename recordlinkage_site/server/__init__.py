"""The processes behind `linkwright serve`, their guards, and backups."""
