"""Datasets that a worker makes from a recipe: invented people, mutated copies and prepared lists."""
