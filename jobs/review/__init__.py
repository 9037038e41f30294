"""Reviewing a job in the browser: who is served which pair, and what they decide."""
