"""Pairwise F1 with no settings, against the floor in each labelled set's about.json."""

import json

import pandas as pd
import pytest

import linkwright
from tests.paths import SHARED

SETS = SHARED / "data"
SMALL = ["abt_buy", "census", "cora", "dblp_acm", "fake_1000", "febrl3", "patstat_nl"]
# chicago_sites and government_agencies belong here once they reach their floors.
FURTHER = [
    *("amazon_google", "baseball_people", "febrl4", "febrl_f_10000"),
    *("historical_50k", "households_20k", "japanese_firms", "musicbrainz_20k", "nltcs", "us_hospitals"),
    "web_addresses",
]


def pairs_within(entities, *columns):
    sizes = entities.value_counts(list(columns))
    return (sizes * (sizes - 1) // 2).sum()


def pairwise_f1(folder):
    """Only the pairs of labelled.csv count if there is one. With several files, only pairs across them."""
    files = sorted(folder.glob("[a-h].csv"))
    entities = linkwright.link(*files, id="id").entities
    entity_of = entities.set_index("id", verify_integrity=True)["entity_id"]

    def linked_among(pairs):
        return (pairs["id_a"].map(entity_of) == pairs["id_b"].map(entity_of)).sum()

    linked = pairs_within(entities, "entity_id")
    if (folder / "labelled.csv").exists():
        linked = linked_among(pd.read_csv(folder / "labelled.csv", dtype=str))
    elif len(files) > 1:
        linked -= pairs_within(entities, "entity_id", "source")
    truth = pd.read_csv(folder / "truth.csv", dtype=str)
    return 2 * linked_among(truth) / (linked + len(truth))


@pytest.mark.skipif(not SETS.is_dir(), reason="The labelled sets are not part of the project.")
@pytest.mark.parametrize("name", [*SMALL, *(pytest.param(name, marks=pytest.mark.full) for name in FURTHER)])
def test_public_sets_reach_their_floors(name):
    floor = json.loads((SETS / name / "about.json").read_text())["floor"]
    assert round(pairwise_f1(SETS / name), 3) >= floor
