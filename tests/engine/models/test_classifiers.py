import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import linkwright
from linkwright.models.classic import clusters
from linkwright.models.classic.classifiers import CLASSIFIERS, Examples
from tests.engine.models.vectors import counted
from tests.engine.people import f1, linked, pairs, people

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.random(600) < 0.3
VECTORS = np.rint(np.clip(RANDOM.normal(0.35 + 0.3 * LABELS[:, None], 0.22, (600, 4)), 0, 1) * 50) / 50
# Repeats show that counting distinct vectors loses nothing.
TRAINING, UNSEEN = np.r_[0:400, 0:100], np.s_[400:]


def predict(name, **settings):
    """Of the unseen vectors, by a model that has been through JSON."""
    kind = CLASSIFIERS[name]
    trained = kind.trained(counted(VECTORS[TRAINING], LABELS[TRAINING])[0], settings)
    patterns, of_pair = counted(VECTORS[UNSEEN])
    return kind.parse(json.loads(trained.model_dump_json())).predict_all(patterns)[of_pair]


@pytest.mark.parametrize(
    ("name", "settings", "peer"),
    [
        ("logistic", {"strictness": 2}, LogisticRegression(C=2, tol=1e-10)),
        ("tree", {"depth": 3}, DecisionTreeClassifier(criterion="entropy", max_depth=3, random_state=0)),
    ],
)
def test_probabilities_are_those_of_scikit_learn_on_the_plain_pairs(name, settings, peer):
    wanted = peer.fit(VECTORS[TRAINING], LABELS[TRAINING]).predict_proba(VECTORS[UNSEEN])[:, 1]
    assert predict(name, **settings) == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_svms_log_odds_are_a_multiple_of_scikit_learns_margin(kernel):
    peer = SVC(C=3, kernel=kernel, gamma=1 / 4).fit(VECTORS[TRAINING], LABELS[TRAINING])
    found, margin = predict("svm", kernel=kernel, strictness=3), peer.decision_function(VECTORS[UNSEEN])
    log_odds = np.log(found / (1 - found))
    assert log_odds / (log_odds @ margin / (margin @ margin)) == pytest.approx(margin, abs=0.01)
    assert found.mean() == pytest.approx(LABELS[UNSEEN].mean(), abs=0.05)


def test_neighbours_vote_as_in_scikit_learn_wherever_no_tie_decides():
    peer = KNeighborsClassifier(5).fit(VECTORS[TRAINING], LABELS[TRAINING])
    distances, _ = peer.kneighbors(VECTORS[UNSEEN], 6)
    clear = distances[:, 5] - distances[:, 4] > 1e-6
    assert clear.sum() > 100
    assert predict("neighbours", neighbours=5)[clear] == pytest.approx(
        peer.predict_proba(VECTORS[UNSEEN])[clear, 1]
    )


def test_too_many_examples_keep_the_hardest_and_each_classs_total_weight():
    examples = Examples.of(counted(VECTORS, LABELS)[0], 40)
    assert np.bincount(examples.labels).tolist() == [40, 40]
    assert np.bincount(examples.labels, examples.weights) == pytest.approx(np.bincount(LABELS))
    assert examples.vectors[examples.labels == 0].sum(axis=1).max() == VECTORS[~LABELS].sum(axis=1).max()


def test_an_empty_cell_takes_the_pairs_mean_over_at_least_half_the_columns():
    missing = np.array([[0, 0, 0, 1], [0, 1, 1, 1]], bool)
    patterns, of_pair = counted([[1, 0.5, 0.9, 0], [1, 0, 0, 0]], missing=missing)
    assert patterns.vectors[of_pair].tolist() == [[1, 0.5, 0.9, 0.8], [1, 0.5, 0.5, 0.5]]


def test_kmeans_finds_the_weighted_means():
    vectors = np.array([[1, 1], [1, 0.8], [0.5, 0.6], [0.5, 0.4], [0, 0], [0.2, 0]])
    centres = clusters.kmeans(vectors, np.array([3, 1, 1, 1, 1, 3]))
    assert centres.tolist() == [[1, 0.95], [0.5, 0.5], [0.15, 0]]


def test_farthest_first_takes_the_most_alike_pair_and_then_the_farthest():
    vectors = np.array([[0.5, 0.5], [0.9, 1], [0, 0.1], [1, 0], [0.8, 0.8]])
    assert clusters.farthest_first(vectors, np.ones(5)).tolist() == [[0.9, 1], [0, 0.1], [1, 0]]


@pytest.mark.parametrize("centres", [clusters.kmeans, clusters.farthest_first])
def test_the_three_clusters_are_linked_reviewed_and_refused(centres):
    patterns, of_pair = counted([[1, 1, 1, 1]] * 5 + [[1, 1, 0, 0]] * 3 + [[0, 0, 0, 0]] * 20)
    found = clusters.clustered(centres, patterns, rows=30).predict(patterns)[of_pair]
    assert found[[0, 5, 8]] == pytest.approx([1, 0.1, 0])


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_truth_teaches_a_classifier_to_tell_relatives_apart(name):
    rows, truth = people(700)
    assert (
        f1(linkwright.link(rows, id="id", method=name, truth=truth, blocking="sorted-neighbourhood"), truth)
        > 0.955
    )


def test_accuracy_counts_only_entities_held_out_and_their_truth_teaches_nothing():
    rows, truth = people()
    job = linkwright.link(rows, id="id", method="tree", truth=truth)
    held = set(rows.id[job._result.scores.held_out])
    assert all(pair <= held or not pair & held for pair in pairs(truth))
    assert 0.35 < len(held) / len(rows) < 0.65

    true, links = ({pair for pair in each if pair <= held} for each in (pairs(truth), linked(job)))
    measured = job.summary["accuracy"]["links"]
    assert (measured["precision"], measured["recall"]) == (
        len(true & links) / len(links),
        len(true & links) / len(true),
    )
    assert job.stats.total_matches[0] == len(true)
    assert job.stats.total_non_matches[0] == len(held) * (len(held) - 1) // 2 - len(true)


def test_only_pairs_of_training_rows_are_labels():
    rows, truth = people(200)
    job = linkwright.link(rows, id="id", method="logistic", truth=truth, blocking="full", training_share=0.3)
    training = set(rows.id[~job._result.scores.held_out])
    matches = sum(pair <= training for pair in pairs(truth))
    others = len(training) * (len(training) - 1) // 2 - matches
    assert f"trained on {matches} matches and {others:,} non-matches" in job.summary["warnings"][0]


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.full
def test_with_no_labels_it_asks_and_a_few_rounds_of_answers_train_it(name):
    rows, truth = people()
    job = linkwright.link(rows, id="id", method=name, blocking="sorted-neighbourhood")
    assert not linked(job)
    assert "learn from your decisions" in job.summary["warnings"][0]
    for _ in range(4):
        sheet = job.table("to_review").head(30)
        asked = map(frozenset, zip(sheet.id_a, sheet.id_b, strict=True))
        sheet["verdict"] = ["same" if pair in pairs(truth) else "different" for pair in asked]
        job = job.review(sheet).change(learn=True)
    assert f1(job, truth) > 0.95
    assert job.summary["estimate"] is None
    doubt = (job.table("to_review").score[:30] - 0.5).abs()
    assert len(doubt) == 30
    assert doubt.round(5).is_monotonic_increasing


@pytest.mark.parametrize("seed", [1, 4, 7])
def test_the_first_questions_alone_are_queued_and_are_enough_to_train_among_households(seed):
    rows, truth = people(600, seed)
    job = linkwright.link(rows, id="id", method="logistic")
    sheet = job.table("to_review")
    assert 20 <= len(sheet) == job.summary["counts"]["to_review"] <= 30
    asked = map(frozenset, zip(sheet.id_a, sheet.id_b, strict=True))
    sheet["verdict"] = ["same" if pair in pairs(truth) else "different" for pair in asked]
    assert f1(job.review(sheet).change(learn=True), truth) > 0.91
