"""Assignment → Clusters: which rows are one entity."""
