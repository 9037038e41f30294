"""Changes that a user makes to a table on purpose. Unlike the forms made for comparing, they are for reading."""
