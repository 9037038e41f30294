"""Candidates → Comparisons: how each pair compares in each field, by its type's levels or by a metric."""
