"""Bringing a stored result up to date with new decisions, by redoing only the entities that they touch."""
