"""Pairwise F1 with no settings, against our floor for each labelled set and the one in its about.json."""

import json
import zlib

import pandas as pd
import pytest

import linkwright
from benchmarks.accuracy import pairwise_accuracy
from tests.paths import SHARED

SETS = SHARED / "data"
pytestmark = pytest.mark.skipif(not SETS.is_dir(), reason="The labelled sets are not part of the project.")
# Each floor is about 0.005 under the figure that was measured. Raise it when the figure rises.
SMALL = {
    "abt_buy": 0.943,
    "census": 0.98,
    "cora": 0.875,
    "dblp_acm": 0.987,
    "fake_1000": 0.975,
    "febrl3": 0.998,
    "patstat_nl": 0.86,
}
FURTHER = {
    "amazon_google": 0.685,
    "baseball_people": 0.99,
    "chicago_sites": 0.893,
    "febrl4": 0.999,
    "febrl_f_10000": 0.998,
    "government_agencies": 0.712,
    "historical_50k": 0.958,
    "households_20k": 0.99,
    "japanese_firms": 0.945,
    "musicbrainz_20k": 0.964,
    "nltcs": 0.904,
    "us_hospitals": 0.974,
    "web_addresses": 0.982,
}


def pairs_within(entities, *columns):
    sizes = entities.value_counts(list(columns))
    return (sizes * (sizes - 1) // 2).sum()


def pairwise_f1(folder, change=None):
    """Only the pairs of labelled.csv count if there is one. With several files, only pairs across them."""
    files = sorted(folder.glob("[a-h].csv"))
    if change:
        files = [change(pd.read_csv(file, dtype=str, keep_default_na=False)) for file in files]
    entities = linkwright.link(*files, id="id").entities
    entity_of = entities.set_index("id")["entity_id"]
    assert entity_of.index.is_unique

    def linked_among(pairs):
        return (pairs["id_a"].map(entity_of) == pairs["id_b"].map(entity_of)).sum()

    linked = pairs_within(entities, "entity_id")
    if (folder / "labelled.csv").exists():
        linked = linked_among(pd.read_csv(folder / "labelled.csv", dtype=str))
    elif len(files) > 1:
        linked -= pairs_within(entities, "entity_id", "source")
    truth = pd.read_csv(folder / "truth.csv", dtype=str)
    return 2 * linked_among(truth) / (linked + len(truth))


@pytest.mark.full
@pytest.mark.parametrize("name", [*SMALL, *FURTHER])
def test_public_sets_reach_their_floors(name):
    floor = json.loads((SETS / name / "about.json").read_text())["floor"]
    assert round(pairwise_f1(SETS / name), 3) >= max(floor, (SMALL | FURTHER)[name])


def with_areas(rows):
    """Add five columns that each follow from the street."""
    street = rows["street"].map(lambda name: zlib.crc32(name.encode()))
    sizes = {"ward": 97, "beat": 89, "zone": 83, "tract": 79, "precinct": 73}
    return rows.assign(**{name: name[:2] + (street % size).astype(str) for name, size in sizes.items()})


def with_only_names_and_addresses(rows):
    return rows.drop(columns=["date_of_birth", "soc_sec_id"])


def without(column):
    return lambda rows: rows.drop(columns=column)


def with_a_default_birth_date(rows):
    return rows.assign(dob=rows["dob"].where(rows.index % 5 > 0, "1985-06-15"))


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "change", "floor"),
    [
        pytest.param("census", with_areas, 0.88, id="vague-fields"),
        pytest.param("febrl3", with_only_names_and_addresses, 0.92, id="censored-names"),
        pytest.param("musicbrainz_20k", without("number"), 0.94, id="few-similar-strangers"),
        pytest.param("musicbrainz_20k", without("album"), 0.87, id="class-sizes"),
        pytest.param("fake_1000", with_a_default_birth_date, 0.971, id="overused-values"),
    ],
)
def test_changed_sets_reach_their_floors(name, change, floor):
    """Each is named after the mechanism that it needs, and that no set needs as it stands."""
    assert pairwise_f1(SETS / name, change) >= floor


@pytest.mark.full
def test_firms_with_trading_names_keep_their_rows_from_their_sister_firms():
    """This needs the mechanism `closest-row`."""
    folder = SHARED / "scenarios" / "vendors"
    truth = pd.read_csv(folder / "truth.csv", dtype=str)
    rows = linkwright.link(folder / "vendors.csv", id="vendor_no").entities.merge(truth, on="id")
    right = pairs_within(rows, "entity_id", "entity")
    assert 2 * right / (pairs_within(rows, "entity_id") + pairs_within(rows, "entity")) >= 0.83


@pytest.mark.full
def test_a_catalogue_with_hardly_any_duplicates_keeps_its_product_families_apart():
    """A merge of two files forms no clusters, so the sets as they stand can't show this."""
    entities = linkwright.link(SETS / "amazon_google" / "a.csv", id="id").entities
    assert entities["entity_id"].nunique() >= 1100


@pytest.mark.full
def test_recurring_titles_stay_apart_where_both_files_may_have_duplicates():
    folder = SETS / "dblp_acm"
    job = linkwright.link(folder / "a.csv", folder / "b.csv", id="id", has_duplicates=["a", "b"])
    entities = {
        (source, id): entity for source, id, entity in job.entities[["source", "id", "entity_id"]].values
    }
    assert pairwise_accuracy(entities, folder).f1 >= 0.974
