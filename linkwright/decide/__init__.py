"""Clusters → Result: the cut-offs, each pair's decision, and the entities that reviewers and rules leave."""
