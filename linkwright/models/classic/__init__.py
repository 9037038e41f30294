"""Comparison vectors → PairScores, by Fellegi and Sunter's model, a classifier or a clustering."""
