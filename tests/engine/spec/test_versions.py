"""Specs and saved models of earlier versions, and the bounds on settings."""

import pytest

import linkwright
from linkwright import InputError
from linkwright.spec import MAX_MONEY, SavedModel, Spec
from linkwright.synth.people import generate

COLUMNS = [{"a": ["surname"], "metric": "jaro"}]
MODEL = {"version": 1, "metric": "edit", "missing": "skip", "columns": COLUMNS, "learned": {}}


@pytest.mark.parametrize(("method", "keeps_metric"), [("auto", False), ("logistic", True)])
def test_an_upgrade_drops_only_the_metrics_that_version_1_ignored(method, keeps_metric):
    model = MODEL | {"method": {"name": method}}
    spec = Spec.parse({"version": 1, "columns": COLUMNS, "model": model})
    for upgraded in (spec, spec.model, SavedModel.parse(model)):
        assert upgraded.version == 2
        assert (upgraded.columns[0].metric is not None) == keeps_metric


@pytest.mark.parametrize("stored", [Spec, SavedModel])
def test_a_later_version_is_refused(stored):
    with pytest.raises(InputError, match="later release"):
        stored.parse({"version": 3, "method": ["of another shape"], "new_setting": 1})


def test_the_automatic_method_takes_a_columns_metric_and_keeps_it_for_the_next_job():
    people = generate(200, seed=1).table.cells.to_pandas()
    columns = ["given_name", "surname:jaro", "date_of_birth", "address"]
    job = linkwright.link(people, id="id", method="auto", columns=columns)
    spec = linkwright.link(people, spec=job.summary).summary["spec"]
    assert (spec["method"]["name"], spec["columns"][1]["metric"]["name"]) == ("auto", "jaro")
    assert len(job.links) > 20


@pytest.mark.parametrize(
    "settings",
    [
        lambda money: {"penalty": money},
        lambda money: {"reward": money},
        lambda money: {"costs": {"review": money}},
        lambda money: {"costs": {"right_link": money, "wrong_link": money, "missed_link": money}},
        lambda money: {"actions": [{"name": "ask", "decision": "link", "if_match": -money, "if_not": 0}]},
    ],
)
def test_money_is_bounded(settings):
    Spec.parse(settings(MAX_MONEY))
    with pytest.raises(InputError, match="than or equal to"):
        Spec.parse(settings(1e300))
    assert Spec.parse({"version": 1, **settings(1e300)}) == Spec.parse(settings(MAX_MONEY))
