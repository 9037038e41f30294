"""The classic methods, each a preset of stages."""

from linkwright.assign.assigner import Assigner
from linkwright.compare.vectors import ByMetric
from linkwright.methods.classic.stages import COMPARISON, Stages
from linkwright.methods.method import Method
from linkwright.models.classic import clusters, fellegi_sunter
from linkwright.models.classic.classifiers import CLASSIFIERS, Supervised
from linkwright.models.classic.labels import TRAINING_SHARE
from linkwright.rules import scorer as rules

RULES = Stages(
    blocker=rules.rule_candidates, comparer=ByMetric(graded=False), scorer=rules.RuleScorer()
).method(
    "rules",
    "Rules",
    "Links the pairs that meet a rule of yours, such as the same birth date and a similar surname.",
    rules.RULES,
)
FELLEGI_SUNTER = Stages(comparer=ByMetric(graded=False), scorer=fellegi_sunter.FellegiSunter()).method(
    "fellegi-sunter",
    "Fellegi-Sunter",
    "Weighs each column by how much more often it agrees in matches than in other pairs, and adds up.",
    *fellegi_sunter.PARAMETERS,
)
KMEANS = Stages(comparer=ByMetric(), scorer=clusters.Unsupervised(clusters.kmeans)).method(
    "kmeans",
    "K-means",
    "Sorts pairs into matches, possible matches and non-matches, by the nearest group's average.",
)
FARTHEST_FIRST = Stages(comparer=ByMetric(), scorer=clusters.Unsupervised(clusters.farthest_first)).method(
    "farthest-first",
    "Farthest first",
    "Picks three pairs that are least like each other, and sorts all others by the nearest one.",
)
HYBRID = Stages(comparer=ByMetric(), scorer=clusters.Hybrid()).method(
    "hybrid",
    "Hybrid",
    "Labels the pairs by clustering, then trains a classifier on those labels to decide them.",
    clusters.CLUSTERING,
    clusters.CLASSIFIER,
)


def _classifier(name: str, title: str, how: str) -> Method:
    classifier = CLASSIFIERS[name]
    stages = Stages(comparer=ByMetric(), scorer=Supervised(classifier), assigner=Assigner)
    help = f"Learns from pairs that you label, or from known matches, {how}."
    return stages.method(name, title, help, *classifier.parameters, TRAINING_SHARE, COMPARISON)


LOGISTIC = _classifier("logistic", "Logistic regression", "how much each column's similarity counts")
TREE = _classifier("tree", "Decision tree", "a series of yes-or-no questions about the columns")
SVM = _classifier("svm", "Support vector machine", "the widest boundary between matches and other pairs")
NEIGHBOURS = _classifier(
    "neighbours", "Nearest neighbours", "and judges each pair like those it most resembles"
)
