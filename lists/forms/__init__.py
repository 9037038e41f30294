"""The forms of a list's pages."""
