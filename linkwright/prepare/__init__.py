"""Telling what each column holds, and standardising its values for comparing."""
