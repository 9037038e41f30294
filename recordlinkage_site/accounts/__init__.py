"""Accounts: the first one, signing in and out, and changing a password."""
