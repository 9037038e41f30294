"""A classifier with the automatic method's stages, and the automatic method with a metric."""

import pandas as pd
import pytest

import linkwright
from linkwright import pipeline
from linkwright.metrics import METRICS
from linkwright.models.classic.classifiers import CLASSIFIERS
from linkwright.spec import Spec
from linkwright.synth.people import generate
from tests.engine.methods.tolerance_jobs import table
from tests.engine.people import f1, linked, people

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def files():
    """Two files without duplicates, in which `who` is the truth."""
    made = generate(700, seed=1)
    rows = made.table.cells.to_pandas().assign(who=made.entities)
    return rows[:350].drop_duplicates("who"), rows[350:].drop_duplicates("who")


def link(a, b, **settings):
    return linkwright.link(a, b, id="id", truth_column="who", **settings)


@pytest.mark.parametrize("method", CLASSIFIERS)
def test_a_classifier_runs_on_the_comparison_levels_with_one_to_one_assignment(files, method):
    job = link(*files, method=method, comparison="levels", partners="one-to-one")
    truth = files[0].merge(files[1], on="who", suffixes=("_a", "_b"))
    assert f1(job, truth) > 0.93
    links = job.links[job.links.decision == "link"]
    assert links.id_a.is_unique
    assert links.id_b.is_unique
    assert set(links.given_name) - {"same", "similar", "differs", "missing"}


def test_one_to_one_gives_a_row_its_better_partner_and_the_default_gives_it_both(files):
    a, b = files
    person = a[a.phone != ""].head(1)
    copies = pd.concat([person.assign(id="copy"), person.assign(id="rival", phone="020 7946 0999")])
    b = pd.concat([b[b.who != person.who.item()], copies])

    def partners(**settings):
        links = link(a, b, method="logistic", comparison="levels", **settings).links
        return set(links.id_b[(links.id_a == person.id.item()) & (links.decision == "link")])

    assert partners() == {"copy", "rival"}
    assert partners(partners="one-to-one") == {"copy"}


def test_a_model_of_levels_scores_files_in_which_a_column_is_empty():
    rows, truth = people(400)
    job = linkwright.link(rows, id="id", truth=truth, method="logistic", comparison="levels")
    assert linked(linkwright.link(rows, id="id", model=job.model)) == linked(job)
    others, truth = people(300, 2)
    assert f1(linkwright.link(others.assign(phone=""), id="id", model=job.model), truth) > 0.97


def outcome_under(metric, one, other, kind="category"):
    """How the automatic method compares two cells, each from a file of its own."""
    columns = [{"a": "c0"}, {"a": "c1", "kind": kind, "metric": metric}]
    spec = Spec.parse({"columns": columns, "level": 0})
    files = table([("Ann Lee", one), ("Bob Ray", "")]), table([("Ann Lee", other), ("Cy Fox", "")])
    scores = pipeline.run(pipeline.load(spec, *files), spec).scores
    (at,) = ((scores.left == 0) & (scores.right == 2)).nonzero()[0]
    return scores.outcomes["c1"][at].as_py()


@pytest.mark.parametrize(
    ("metric", "one", "same", "similar", "different"),
    [
        ("soundex", "Smith", "SMITH", "Smyth", "Jones"),
        ("jaro", "Martha", "martha", "Marhta", "Susan"),
        ("number", "1,234.50", "1.234,50", "1.235,25", "1.300,00"),
        ("date", "03/20/2001", "20/03/2001", "21/03/2001", "25/03/2001"),
        ("distance", "51.5, -0.12", "51.5, -0.12", "51.501, -0.121", "48.85, 2.35"),
    ],
)
def test_the_automatic_method_compares_a_column_by_its_metric(metric, one, same, similar, different):
    found = [outcome_under(metric, one, other) for other in (same, similar, different, "")]
    assert found == ["same", f"similar by {METRICS[metric].title}", "different", "missing"]


@pytest.mark.parametrize("metric", [metric.name for metric in METRICS])
def test_the_automatic_method_takes_any_metric(metric):
    assert outcome_under(metric, "Cartwright", "Oyelowo", "surname") == "different"
