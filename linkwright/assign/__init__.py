"""PairScores → Assignment: pairs compete for rows, where a source has no duplicates of its own."""
