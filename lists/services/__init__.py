"""What users and workers do with lists. Pages and the REST API share it."""
