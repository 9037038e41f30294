"""Choosing which pairs to compare."""
