"""The column types. Each is one declaration, and `docs/contributing` shows how to add another."""
