"""A job's tables, summary and report, in memory and as files."""
