"""`linkwright geocode` on an invented region, in which every address's true point is known.

python -m benchmarks.geocoding [ROWS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timer import LINKWRIGHT, timed
from linkwright.synth.people import generate

HOUSES, STREETS_PER_POSTCODE, POSTCODES_PER_TOWN = 20, 5, 4
# How far from its true point a row may be placed, at each precision.
METRES = {"address": 1, "street": 300, "postcode": 3_000, "town": 10_000}
_STREET_TYPES = {"Street": "St", "Road": "Rd.", "Avenue": "Ave", "Lane": "Ln"}
_CASES = {
    "as it is": "address",
    "abbreviated": "address",
    "misspelt": "address",
    "in a flat": "address",
    "no postcode": "address",
    "new house": "street",
    "new street": "postcode",
    "new street and no postcode": "town",
    "elsewhere": "none",
}


def region(rows: int, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return one-line addresses with their true points and best precision, and a reference of as many.

    Towns share their streets' names, as real ones do.
    """
    random = np.random.default_rng(seed)
    people = generate(20_000, seed, duplicates=0).table.cells.to_pandas()
    words = people.surname[people.surname.str.fullmatch("[A-Z][a-z]{5,}")].unique()
    street = np.arange(rows) // HOUSES
    postcode = street // STREETS_PER_POSTCODE
    town = postcode // POSTCODES_PER_TOWN
    names = np.array([f"{word} {kind}" for word in words[:300] for kind in _STREET_TYPES])
    towns = np.array([word + ending for ending in ("ton", "ville", "bury", "field") for word in words[300:]])
    name_of = (random.integers(len(names), size=town.max() + 1)[town] + 5 * (street % 20)) % len(names)
    house = np.arange(rows) % HOUSES
    reference = pd.DataFrame(
        {
            "number": (1 + 2 * house).astype(str),
            "street": names[name_of],
            "city": towns[town],
            "postcode": (10_000 + postcode).astype(str),
            "lat": (30 + 0.4 * (town // 60) + 0.02 * (postcode % 4) + 0.004 * (street % 5)).round(5),
            "lon": (-110 + 0.5 * (town % 60) + 0.0001 * house).round(5),
        }
    )
    asked = reference.sample(rows, replace=True, random_state=seed).reset_index(drop=True)
    asked["case"] = random.choice(list(_CASES), rows)

    def change(case: str, column: str, new: object) -> None:
        asked[column] = asked[column].mask(asked.case.str.contains(case), new)

    for long, short in _STREET_TYPES.items():
        change("abbreviated", "street", asked.street.str.replace(long, short).str.upper())
    change("misspelt", "street", asked.street.str[:3] + asked.street.str[4:])
    change("in a flat", "street", asked.street + " Apt 3")
    change("no postcode|elsewhere", "postcode", "")
    change("new house", "number", "18")
    change("new street", "street", pd.Series(random.choice(words[300:], rows)) + " Drive")
    change("elsewhere", "city", "Faraway")
    line = asked.number + " " + asked.street + ", " + asked.city + " " + asked.postcode
    truth = {"true_lat": asked.lat, "true_lon": asked.lon, "best": asked.case.map(_CASES), "case": asked.case}
    return pd.DataFrame({"id": asked.index, "address": line.str.strip(), **truth}), reference


def judged(asked: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """Return for each row whether it reached its best precision, and whether it was put in a wrong place."""
    east = (found.longitude - asked.true_lon) * np.cos(np.radians(asked.true_lat))
    is_far = 111_200 * np.hypot(found.latitude - asked.true_lat, east) > found.precision.map(METRES)
    is_wrong = is_far | ((asked.best == "none") & (found.precision != "none"))
    return pd.DataFrame({"best": (found.precision == asked.best) & ~is_wrong, "wrong": is_wrong})


def main(rows: int) -> None:
    asked, reference = region(rows)
    with tempfile.TemporaryDirectory() as scratch:
        files = Path(scratch, "addresses.csv"), Path(scratch, "reference.csv")
        asked[["id", "address"]].to_csv(files[0], index=False)
        reference.to_csv(files[1], index=False)
        print(timed(LINKWRIGHT, "geocode", *files, "--id", "id", "--out", scratch))
        verdicts = judged(asked, pd.read_csv(Path(scratch, "geocoded.csv")))
    print(verdicts.groupby(asked.case).mean().round(4), verdicts.mean().round(4), sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
