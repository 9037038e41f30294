"""Connections to other databases, and the lists that read from them and write back."""
