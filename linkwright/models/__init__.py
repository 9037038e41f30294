"""Comparisons → PairScores: the models that give a compared pair its probability."""
