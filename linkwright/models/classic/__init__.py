"""The classic decision models, each a declaration over the steps in `steps`."""

from linkwright.models.classic.classifiers import LOGISTIC, NEIGHBOURS, SVM, TREE
from linkwright.models.classic.clusters import FARTHEST_FIRST, HYBRID, KMEANS
from linkwright.models.classic.fellegi_sunter import FELLEGI_SUNTER
from linkwright.models.classic.rules import RULES

__all__ = [
    "FARTHEST_FIRST",
    "FELLEGI_SUNTER",
    "HYBRID",
    "KMEANS",
    "LOGISTIC",
    "NEIGHBOURS",
    "RULES",
    "SVM",
    "TREE",
]
