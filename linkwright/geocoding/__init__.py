"""Geocoding against a reference file. `reference` reads its points, and `matching` finds each address."""
