"""Stats, profit and charts."""
