"""Schema → Encoded: each column's cells as standardised, dictionary-encoded fields."""
