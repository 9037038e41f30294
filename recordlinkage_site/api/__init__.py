"""The HTTP API. It calls the same functions as the pages do."""
