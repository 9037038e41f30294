"""The classic decision models, each a declaration over the steps in `steps`."""
