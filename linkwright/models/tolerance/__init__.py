"""The tolerance model: a pair's level is the share of its columns that agree."""
