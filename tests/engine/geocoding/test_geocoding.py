import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import linkwright
from benchmarks.geocoding import judged, region
from linkwright import InputError
from linkwright.cli import main

REFERENCE = pd.DataFrame(
    [
        ["12 Main Street", "Springfield", "IL", "62701", "39.80", "-89.65"],
        ["14 Main Street", "Springfield", "IL", "62701", "39.801", "-89.65"],
        ["12 Main Street", "Springfield", "MA", "01103", "42.10", "-72.59"],
        ["14 Main Street", "Springfield", "MA", "01103", "42.101", "-72.59"],
        ["3 North 5th Avenue", "Salem", "OR", "97301", "44.94", "-123.03"],
        ["9 Unmapped Road", "Salem", "OR", "97301", "", ""],
    ],
    columns=["address", "city", "state", "zip", "Latitude", "Longitude"],
)


def test_planted_addresses_reach_the_best_precision_that_the_reference_allows():
    asked, reference = region(4000, seed=3)
    found = linkwright.geocode(asked[["id", "address"]], reference, id="id")
    assert list(found.id) == list(asked.id)
    verdicts = judged(asked, found)
    assert verdicts.best.groupby(asked.case).mean().min() > 0.97
    assert verdicts.wrong.mean() < 0.002
    assert found.probability[found.precision != "none"].between(0.5, 1).all()
    assert found.probability[asked.case == "as it is"].min() > 0.99
    assert found[found.precision == "none"][["latitude", "longitude", "probability"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("address", "precision", "longitude"),
    [
        ("12 Main St, Springfield, Illinois", "address", -89.65),
        ("12 Main St, Springfield 01103", "address", -72.59),
        ("12 Main St, Springfield", "none", None),  # It may be either.
        ("99 Main St, Springfeld, MA", "street", -72.59),
        ("3 N Fifth Ave, Salem", "address", -123.03),
        ("3 South 5th Avenue, Salem, OR 97301", "postcode", -123.03),
        ("3 North 6th Avenue, Salem, OR", "town", -123.03),
        ("9 Unmapped Road, Salem, OR", "town", -123.03),
        ("12 Main St, Boston, MA 02110", "none", None),
        ("", "none", None),
    ],
)
def test_namesakes_and_neighbours_are_told_apart(address, precision, longitude):
    asked = pd.DataFrame({"address": [address, "14 Main Street, Springfield, IL 62701"], "note": "x"})
    found = linkwright.geocode(asked, REFERENCE).iloc[0]
    assert (found.precision, None if pd.isna(found.longitude) else found.longitude) == (precision, longitude)


def test_a_reference_of_postcodes_alone_will_do():
    reference = pd.DataFrame(
        {"postcode": ["LS1 4AP", "YO1 7HH"], "coordinates": ["53.79, -1.55", "53.96, -1.08"]}
    )
    found = linkwright.geocode(pd.DataFrame({"address": ["1 Deangate, York yo17hh"]}), reference)
    assert found.iloc[0].tolist()[:4] == [1, 53.96, -1.08, "postcode"]


@pytest.mark.parametrize(
    ("asked", "reference", "message"),
    [
        (REFERENCE, REFERENCE.iloc[:, :4], "no columns named latitude and longitude"),
        (REFERENCE, REFERENCE.assign(Latitude="530000"), "no degrees"),
        (pd.DataFrame({"amount": ["1", "2"]}), REFERENCE, "Found no address"),
        (REFERENCE[["city"]], REFERENCE[["zip", "Latitude", "Longitude"]], "don't both have"),
        (REFERENCE[:0], REFERENCE, "no rows"),
    ],
)
def test_bad_input_is_refused_with_the_cause(asked, reference, message):
    with pytest.raises(InputError, match=message):
        linkwright.geocode(asked, reference)


def test_a_later_job_compares_the_geocoded_rows_by_distance(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    asked, reference = region(400)
    asked[["id", "address"]].to_csv("a.csv", index=False)
    reference.to_csv("reference.csv", index=False)
    done = CliRunner().invoke(main, "geocode a.csv reference.csv --id id --out found")
    assert done.exit_code == 0, done.output
    assert list(pd.read_csv("found/geocoded.csv")) == [
        "id",
        "latitude",
        "longitude",
        "precision",
        "probability",
    ]
    columns = linkwright.link("found/rows.csv", id="id").summary["spec"]["columns"]
    assert {each["kind"]: each["a"] for each in columns}.keys() == {"address", "coordinates"}


@pytest.mark.parametrize(
    "point",
    [
        {"GeoLong": "-58,38", "GeoLat": "-34,6"},
        {"X_COORD": "-58.38", "Y_COORD": "-34.6"},
        {"POINT_X": "-58.38", "POINT_Y": "-34.6"},
        {"Breite": "-34,6", "Länge": "-58,38"},
        {"latitude": "34.6° S", "longitude": "58.38W"},
        {"location": "(-34.6, -58.38)"},
        {"lon_lat": "-58.38, -34.6"},
        {"LngLat": "-58.38 -34.6"},
        {"geometry.coordinates": "[-58.38, -34.6]"},
        {"coordinates": "POINT (-58.38 -34.6)"},
        {"WKT": "SRID=4326;POINT(-58.38 -34.6)"},
    ],
    ids="+".join,
)
def test_a_point_is_read_the_right_way_round_however_it_is_written(point):
    asked = REFERENCE.iloc[:1, :4]
    found = linkwright.geocode(asked, asked.assign(**point))
    assert found.iloc[0].tolist()[1:4] == [-34.6, -58.38, "address"]


def test_the_probability_allows_for_addresses_that_cover_much_ground():
    _, houses = region(2000)
    random = np.random.default_rng(0)

    def visits(seed):
        rows = houses.sample(2000, replace=True, random_state=seed).reset_index(drop=True)
        return rows.assign(lat=rows.lat + random.normal(0, 0.001, len(rows)))  # About 110 m.

    asked = visits(1)
    found = linkwright.geocode(asked.drop(columns=["lat", "lon"]), visits(2))
    is_right = (111_200 * (found.latitude - asked.lat).abs() <= 200)[found.precision == "address"]
    assert len(is_right) > 1000
    assert is_right.mean() < 0.9
    assert found.probability[is_right.index].mean() == pytest.approx(is_right.mean(), abs=0.06)
