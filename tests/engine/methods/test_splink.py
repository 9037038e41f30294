"""A model from Splink, against the match weights that Splink 5.0.0 itself gave. See `splink/record.py`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import linkwright
from linkwright.compare.sql_conditions import Condition
from linkwright.methods import splink
from linkwright.models.classic.learned import probability_of

pytestmark = pytest.mark.filterwarnings("ignore:Not all")  # One level had no pair to be trained on.
RECORDED = Path(__file__).with_name("splink")
ROWS, MODEL = RECORDED / "rows.csv", RECORDED / "model.json"


def settings():
    return json.loads(MODEL.read_text())


def test_every_pair_gets_splinks_own_weight_and_probability(monkeypatch):
    log_odds = []
    monkeypatch.setattr(splink, "probability_of", lambda odds: log_odds.append(odds) or probability_of(odds))
    job = linkwright.link(ROWS, id="id", model=linkwright.from_splink(MODEL), keep_from=0, review_from=0.001)
    scores, ids = job._result.scores, pd.read_csv(ROWS, dtype=str).id.values
    ours = dict(
        zip(map(frozenset, zip(ids[scores.left], ids[scores.right], strict=True)), log_odds[0], strict=True)
    )
    theirs = pd.read_csv(RECORDED / "weights.csv", dtype={"id_l": str, "id_r": str})
    pairs = list(map(frozenset, zip(theirs.id_l, theirs.id_r, strict=True)))
    assert len(pairs) > 500
    assert [ours[pair] / np.log(2) for pair in pairs] == pytest.approx(theirs.match_weight.tolist(), abs=1e-5)

    expected = dict(zip(pairs, 1 / (1 + 2**-theirs.match_weight), strict=True))
    listed = {
        frozenset([one, other]): p for one, other, p in job.links[["id_a", "id_b", "probability"]].values
    }
    both = list(listed.keys() & expected.keys())
    assert len(both) > 100
    assert [listed[pair] for pair in both] == pytest.approx([expected[pair] for pair in both], abs=1e-5)


def test_the_file_itself_serves_as_a_saved_model_and_for_columns_of_other_names():
    job = linkwright.link(ROWS, id="id", model=MODEL)
    rows = pd.read_csv(ROWS, dtype=str).rename(columns={"income": "pay"})
    columns = [each["a"][0].replace("income", "pay") for each in job.model["columns"]]
    again = linkwright.link(rows, id="id", model=job.model, columns=columns)
    assert again.links.score.tolist() == job.links.score.tolist() != []
    assert job.update(ROWS, id="id").summary["changes"]["matched"] > 400


def test_it_says_what_it_could_not_carry_over():
    changed = settings()
    names, born, email, *_ = changed["comparisons"]
    names["comparison_levels"][2]["sql_condition"] = "array_length(list_intersect(tags_l, tags_r)) >= 1"
    born["comparison_levels"][0]["sql_condition"] = "(SELECT 1 FROM people) IS NULL"
    for level in email["comparison_levels"]:
        level.pop("m_probability", None)
    changed["blocking_rules_to_generate_predictions"].append("levenshtein(l.city, r.city) < 2")
    with pytest.warns(UserWarning, match="Splink model") as told:
        model = linkwright.from_splink(changed)
    for words in (
        "of given_name_surname was left out",
        "date_of_birth was left out",
        "email was left out",
        "automatic blocking",
    ):
        assert words in str(told[0].message)
    assert [each["name"] for each in model["blocking"]] == ["keys", "auto"]
    job = linkwright.link(ROWS, id="id", model=model)
    assert job.summary["warnings"] == model["learned"]["left_out"]
    assert "email" not in job.links


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"link_type": "dedupe_only"}, "not a Splink model"),
        (
            {"comparisons": [{"comparison_levels": [{}]}]},
            "damaged: comparisons.0.comparison_levels.0.sql_condition",
        ),
        ({"comparisons": [{"comparison_levels": [{"sql_condition": "a_l = a_r"}]}]}, "never trained"),
        (ROWS, "not valid JSON"),
        (RECORDED / "none.json", "none.json"),
    ],
)
def test_what_is_no_trained_model_is_refused(given, message):
    with pytest.raises(linkwright.InputError, match=message):
        linkwright.from_splink(given)


def test_a_missing_or_damaged_model_and_a_missing_column_are_refused():
    model = linkwright.link(ROWS, id="id", model=MODEL).model
    with pytest.raises(linkwright.InputError, match="needs a model from Splink"):
        linkwright.link(ROWS, method="splink")
    for damaged in ({"columns": model["columns"][:1]}, {"learned": {}}):
        with pytest.raises(linkwright.InputError, match="saved model is damaged"):
            linkwright.link(ROWS, model=model | damaged)
    with pytest.raises(linkwright.InputError, match="compares email, and A has no such column"):
        linkwright.link(pd.read_csv(ROWS).drop(columns="email"), model=model)


@pytest.mark.parametrize(
    "condition",
    [
        "",
        "a_l",
        "a = b",
        "a_l = (",
        "regexp_extract(a_l, '(') = a_r",
        "substr(a_l, -1) = a_r",
        "lower(1) = a_r",
        "NOT a_l",
        "read_csv('rows.csv') = a_l",
        "SELECT 1",
        "a_l = a_r; a_l",
        "levenshtein(a_l) < 2",
        "a_l IS TRUE",
        "(" * 2000,
    ],
    ids=range(14),
)
def test_sql_that_is_no_supported_condition_is_refused(condition):
    with pytest.raises(linkwright.InputError):
        Condition.parse(condition, "duckdb")
