"""From scored pairs to entities and merged records."""
