"""Accounts: the first one, signing in and out, passwords and API tokens."""
