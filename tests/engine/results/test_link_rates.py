"""Who gets linked, against planted rates and SciPy's intervals, and the methods paragraph."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import linkwright
from linkwright.evaluate.proportions import weighted_proportion
from tests.engine.people import frame, people

EXACT = {"id": "id", "columns": "key", "metric": "exact", "level": 1}


@cache
def planted():
    """Of 200 rows in the north 160 are linked, all rightly. Of 100 in the south 40 are, half wrongly."""
    n = np.arange(300)
    a = pd.DataFrame({"id": n, "key": [f"k{each}" for each in n], "age": n % 100})
    a["region"] = np.where(n < 200, np.where(n % 10, "North", " north"), "South")
    a["joined"] = [f"{13 + each % 15}/03/{2000 + each % 3}" if each % 4 else "" for each in n]
    linked = np.r_[0:160, 200:240]
    truth = np.r_[0:160, 200:220]
    b = pd.concat([a.loc[linked, ["id", "key"]], pd.DataFrame({"id": range(290, 295), "key": list("vwxyz")})])
    return a, b, pd.DataFrame({"id_a": np.r_[truth, 290:295], "id_b": np.r_[truth, 290:295]})


def lines(job, column):
    return job.table("link_rates").query("source == 'a' and column == @column").set_index("group")


def test_the_rates_intervals_and_differences_are_those_that_were_planted():
    a, b, truth = planted()
    found = lines(linkwright.link(a, b, truth=truth, **EXACT), "region")
    assert found[["rows", "linked", "checked"]].to_dict("index") == {
        "North": {"rows": 200, "linked": 160, "checked": 160},
        "South": {"rows": 100, "linked": 40, "checked": 40},
    }
    south = found.loc["South"]
    assert (south.link_rate, south.precision, south.recall) == (0.4, 0.5, 0.8)
    assert (south.link_rate_low, south.link_rate_high) == pytest.approx(
        stats.binomtest(40, 100).proportion_ci(), abs=1e-6
    )
    assert (south.precision_low, south.precision_high) == pytest.approx(
        stats.binomtest(20, 40).proportion_ci(), abs=1e-6
    )
    assert (south.share_of_linked, south.share_of_unlinked) == (0.2, 0.6)
    assert south.standardised_difference == pytest.approx(-0.4 / np.sqrt((0.16 + 0.24) / 2), abs=1e-6)


def test_numbers_are_banded_dates_go_by_year_and_distinct_values_by_being_filled():
    job = linkwright.link(*planted()[:2], **EXACT)
    ages = lines(job, "age")
    assert ages.rows.to_dict() == {f"{start} to {start + 19}": 60 for start in range(0, 100, 20)}
    expected = stats.chi2_contingency([ages.linked, ages.rows - ages.linked]).pvalue
    assert ages.p_value.iloc[0] == pytest.approx(expected, abs=1e-6)
    assert lines(job, "joined").rows.to_dict() == {"2000": 75, "2001": 75, "2002": 75, "(empty)": 75}
    assert lines(job, "key").rows.to_dict() == {"(filled in)": 300}
    assert lines(job, "id").empty
    assert lines(job, "region").precision.isna().all()


def test_a_column_of_many_values_lists_its_commonest():
    towns = [f"town {chr(97 + n % 25)}" for n in range(500)] + [f"hamlet {n // 2}x" for n in range(200)]
    found = lines(
        linkwright.link(pd.DataFrame({"id": range(700), "key": range(700), "town": towns}), **EXACT), "town"
    )
    assert found.rows.tolist() == [20] * 20 + [300]


def test_in_one_file_a_link_counts_once_in_each_of_its_rows_groups():
    rows = frame("id,key,sex,who\n1,a,F,1\n2,a,F,1\n3,b,F,2\n4,b,M,3\n5,c,M,4")
    found = lines(linkwright.link(rows, truth_column="who", **EXACT), "sex")
    assert found[["linked", "checked", "precision"]].values.tolist() == [[3, 2, 0.5], [1, 1, 0]]


def test_a_checked_sample_gives_each_groups_precision():
    a, b, truth = planted()
    job = linkwright.link(a, b, blocking="keys:keys=key", **EXACT)
    sheet = job.table("to_check")
    is_right = sheet.id_a.astype(int).isin(truth.id_a)
    found = lines(job.review(sheet.assign(verdict=np.where(is_right, "same", "different"))), "region")
    assert found.checked.sum() == len(sheet) == 100
    assert found.precision["North"] == 1
    assert found.precision_low["South"] < 0.5 < found.precision_high["South"] < found.precision_low["North"]


def test_the_weighted_interval_covers_a_groups_precision_though_doubtful_links_are_oversampled():
    random, covered, estimates = np.random.default_rng(0), 0, []
    weights = np.repeat([2.0, 40.0], 25)  # 50 doubtful links of which half are right, and 1,000 with 95%.
    true = (50 * 0.5 + 1000 * 0.95) / 1050
    for _ in range(400):
        is_right = random.random(50) < np.repeat([0.5, 0.95], 25)
        estimate, low, high = weighted_proportion(np.zeros(50, int), is_right, weights, 1)
        covered += low[0] <= true <= high[0]
        estimates.append(estimate[0])
    assert covered >= 380
    assert np.mean(estimates) == pytest.approx(true, abs=0.01)


def test_the_methods_paragraph_says_what_the_job_did_and_the_report_has_it(tmp_path):
    rows, truth = people(250)
    plain = linkwright.link(rows, id="id")
    counts = plain.summary["counts"]
    for words in (
        "We deduplicated A (250 records)",
        "date_of_birth (as date of birth)",
        "without labels",
        "no clerical review",
        f"{counts['links']} links, leaving {counts['entities']} distinct records",
        "accuracy was not measured",
    ):
        assert words in plain.methods

    a, b, truth = planted()
    job = linkwright.link(a, b, truth=truth, blocking="keys:keys=key", never_link="key differs", **EXACT)
    job = job.decide(0, 0, "same")
    for words in (
        "We linked A (300 records) and B (205 records)",
        "left 200 of 61,500 pairs",
        "never linked: key differs",
        "at least 100% of their fields agreed, a threshold that the analyst set",
        "1 decision,",
        "covering 66.7% of A and 97.6% of B",
        "precision was 90% and recall was 97.3%",
    ):
        assert words in job.methods
    job.save(tmp_path, also="report")
    assert "covering 66.7% of A" in (tmp_path / "report.html").read_text()
