"""Many jobs made at once, and finished jobs side by side."""
