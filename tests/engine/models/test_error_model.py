"""The learned error model, against confusions that were planted at known rates."""

import pandas as pd
import pytest

import linkwright
from benchmarks.error_model import CONFUSIONS, scanned
from linkwright.compare.trial import try_values
from linkwright.metrics.transducer import ANY_REPLACEMENT, Edits
from linkwright.models.error_model import fit_edits
from linkwright.spec import Choice


def edits_of(job):
    return Edits.parse(job.summary["spec"]["metric"]["parameters"]["edits"])


def test_em_finds_the_planted_confusions_and_their_rate():
    a, b, _ = scanned(2000, 0.3)
    both = a.merge(b, on="id")
    clean = [text.lower() for name in ("given_name", "surname") for text in both[f"{name}_x"]]
    found = fit_edits(list(zip(clean, [*both.given_name_y, *both.surname_y], strict=True)))
    assert {frozenset(edit) for edit in found.listed} == {frozenset(each) for each in CONFUSIONS.items()}
    assert found.general[ANY_REPLACEMENT] < 1e-4
    # Of n true o's, 0.3n are misread. The two files then hold 1.7n o's and 0.3n zeros.
    assert found.listed["o", "0"] == pytest.approx(0.3 / (1.7 * 0.3) ** 0.5, rel=0.1)


@pytest.mark.full
def test_on_scanned_text_it_beats_edit_distance_at_any_threshold():
    a, b, truth = scanned(500, 0.4)
    f1 = {
        metric: linkwright.link(a, b, id="id", truth=truth, metric=metric).summary["accuracy"]["links"]["f1"]
        for metric in ["learned", *(f"edit:threshold={edits}" for edits in range(1, 6))]
    }
    assert f1.pop("learned") > max(f1.values()) + 0.01


def test_it_learns_from_decisions_and_a_saved_model_keeps_the_edits():
    a, b, truth = scanned(200, 0.4)
    settings = {"id": "id", "method": "fellegi-sunter", "metric": "learned", "examples": "decisions"}
    job = linkwright.link(a, b, decisions=truth.assign(verdict="same"), **settings)
    assert ("m", "rn") in edits_of(job).listed
    assert edits_of(linkwright.link(a[:50], a[:50], id="id", model=job.model)) == edits_of(job)
    with pytest.raises(linkwright.InputError, match="at least 20 pairs that are the same, and there are 3"):
        linkwright.link(a, b, decisions=truth[:3].assign(verdict="same"), **settings)


@pytest.mark.parametrize("names", [["Ann Lee", "Bob Cole", "Cy Young"], ["n/a", "?"]])
def test_a_list_with_no_sure_pair_gets_the_usual_edits(names):
    rows = pd.DataFrame({"name": names})
    assert edits_of(linkwright.link(rows, metric="learned")) == Edits.parse("")


def test_edits_of_any_characters_are_read_as_they_were_written():
    edits = Edits(
        {("/", "= "): 0.25, ("é", ""): 1e-05, ("*", "%"): 1.0, (",", ":"): 0.5}, Edits.parse("").general
    )
    assert Edits.parse(str(edits)) == edits


def test_a_long_text_with_many_slips_still_agrees():
    text = "the quick brown fox jumps over a lazy dog " * 100
    assert try_values(Choice(name="learned"), text, text.replace("q", "#").replace("z", "#")).agrees


@pytest.mark.parametrize("edits", ["m=0.3", "m/rn", "ab/cd=0.1", "m/rnn=0.1", "a/a=0.5", "a/b=0", "a/b=2"])
def test_badly_written_edits_are_refused(edits):
    with pytest.raises(linkwright.InputError, match=r"as in m/rn=0\.3"):
        try_values(Choice(name="learned", parameters={"edits": edits}), "a", "b")


def test_one_column_of_an_automatic_job_can_have_it():
    a, b, _ = scanned(200, 0.4)
    job = linkwright.link(a, b, id="id", method="auto", columns=["given_name", "surname:learned", "address"])
    fitted = job.summary["spec"]["columns"][1]["metric"]["parameters"]["edits"]
    assert {"l", "1"} in map(set, Edits.parse(fitted).listed)
    assert "similar by Learned errors" in set(job.links.surname)
