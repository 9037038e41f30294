"""Making test data with known truth."""
