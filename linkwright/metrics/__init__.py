"""Ways to compare two cells."""
