"""The guides for researchers, run as they are written."""

import shutil

import pandas as pd
import pytest

from tests.docs.manual import blocks
from tests.paths import ROOT


def run(page):
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    return names


@pytest.mark.full
def test_the_study_covers_the_true_share_of_deaths_and_shows_the_gap_between_groups(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/scenarios/cohort", tmp_path / "cohort"))
    found = run("guide/studies.md")
    true_share = len(pd.read_csv("truth.csv")) / len(found["cohort"])
    assert found["died"].low < true_share < found["died"].high
    assert found["died"].linkage_share > 0

    by_group = found["by_group"]
    assert by_group.precision_high.min() < by_group.precision_low.max()
    assert found["rates"].doubtful_share.max() > 2 * found["rates"].doubtful_share.min()
