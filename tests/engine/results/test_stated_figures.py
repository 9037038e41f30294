"""What the summary, the log and the report claim about a result."""

from itertools import combinations

import pytest

import linkwright
from linkwright.metrics import METRICS
from linkwright.results.log import log_text
from linkwright.results.report import report_html
from linkwright.synth.people import generate
from tests.engine.scored import answers, concluded, decided, lines, named, table


def written(result):
    return log_text(result.summary), report_html(result.summary).partition("<script>")[0]


def test_a_models_estimate_of_itself_is_not_stated_as_accuracy():
    result = concluded(named(*"abcd"), pairs={"ab": 0.992, "cd": 0.992})
    assert result.summary["estimate"]["precision"] == 0.992
    for text in written(result):
        assert "Accuracy has not been measured" in text
        assert "99.2" not in text
        assert "precision" not in text.lower()


def test_recall_from_a_sample_allows_for_matches_that_were_never_compared():
    rows, pairs = named(*"abcdefgh"), {"ab": 0.9, "cd": 0.9}
    truth = table("id_a,id_b\na,b\nc,d\ne,f\ng,h")
    given = answers(concluded(rows, pairs=pairs), ("a", "b", "same"), ("c", "d", "same"), reason="sample")
    result = concluded(rows, pairs=pairs, truth=truth, decisions=given)
    recall = result.summary["checked"]["recall"]
    assert recall["low"] <= result.summary["accuracy"]["links"]["recall"] == 0.5 <= recall["high"]
    for text in written(result):
        assert "at most 100% of the true matches were found" in text


def test_an_unlikely_link_is_not_sure_however_low_the_cut_off():
    pairs = {"ab": 0.99, "cd": 0.002, "ef": 0.5}
    counts = concluded(named(*"abcdef"), pairs=pairs, costs={"missed_link": 999}).summary["counts"]
    assert (counts["links"], counts["sure_links"]) == (3, 1)


def test_the_linked_pairs_are_the_links_alone():
    rows, pairs = named(*"abcdef"), {"ab": 0.9, "cd": 0.3, "ef": 0.9}
    ruled_out = answers(concluded(rows, pairs=pairs), ("e", "f", "different"))
    result = concluded(rows, pairs=pairs, decisions=ruled_out)
    assert sorted(decided(result).values()) == ["link", "no link", "review"]
    assert lines(result, "linked") == [line for line in lines(result, "links") if line["decision"] == "link"]


def test_the_report_gives_its_figures_in_words():
    pairs = dict.fromkeys(combinations("abc", 2), 0.9)
    result = concluded(named(*"abcd"), pairs=pairs, truth=table("id_a,id_b\na,b"))
    _, report = written(result)
    assert "linked when the probability that they match is at least 50%" in report
    assert "the probability that they match is at least 10%" in report
    assert "33.3% of the links are right (precision), and 100% of the true matches were found" in report
    bounded = concluded(named(*"abcd"), pairs=pairs, error_bounds={"wrong_links": 1e-6, "missed_links": 0.01})
    assert "at most 0.0001% of the non-matching pairs, and refuse at most 1% of" in written(bounded)[1]


@pytest.mark.parametrize(("comparison", "cites_metric"), [("metrics", True), ("levels", False)])
def test_a_report_cites_the_jobs_metric_only_if_it_was_used(comparison, cites_metric, tmp_path):
    known = generate(200, seed=1)
    people, truth = known.table.cells.to_pandas(), known.truth().to_pandas()
    job = linkwright.link(people, id="id", method="logistic", comparison=comparison, truth=truth)
    again = linkwright.link(people, id="id", model=job.model)
    for each in (job, again):
        each.save(tmp_path, also="report")
        report = (tmp_path / "report.html").read_text()
        assert (METRICS["edit"].title in report, "Empty cells" in report) == (cites_metric, cites_metric)
