"""Changes that a user makes to a table. Unlike the forms made for comparing, they are kept and read."""
