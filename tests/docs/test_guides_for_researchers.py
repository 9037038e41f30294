"""The guides for researchers, run as they are written."""

import re
import shutil

import pandas as pd
import pytest

from tests.docs.manual import blocks, prose
from tests.docs.test_examples import run as command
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
    matches = found["job"].summary["model"]["links_per_draw"]
    assert matches["low"] <= len(pd.read_csv("truth.csv")) <= matches["high"]
    assert found["died"].linkage_share > 0

    by_group = found["by_group"]
    assert by_group.precision_high.min() < by_group.precision_low.max()
    assert found["rates"].doubtful_share.max() > 2 * found["rates"].doubtful_share.min()


@pytest.mark.full
@pytest.mark.usefixtures("own_registries")
def test_the_notebook_guide_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command(re.search("`linkwright (generate .*?)`", prose("guide/notebooks.md"))[1].split())
    found = run("guide/notebooks.md")
    assert len(found["joined"]) == len(found["job"].table("linked")) > 200
    assert found["why"].same_entity
    assert found["signups"].entity_id.nunique() == 500
    assert found["again"].summary["level"] == 0.9
    assert found["own"].summary["counts"]["links"] > 100
    assert "local-phone" in [column["kind"] for column in found["typed"].summary["spec"]["columns"]]


@pytest.mark.filterwarnings("ignore:Not all of the Splink model")
def test_the_guide_from_splink_runs_and_counts_its_pairs_rightly(monkeypatch):
    monkeypatch.chdir(ROOT / "tests/engine/methods/splink")
    found = run("guide/from-splink.md")
    assert found["same"].summary["counts"]["links"] > 100
    assert f"{len(pd.read_csv('weights.csv'))} pairs" in prose("guide/from-splink.md")
