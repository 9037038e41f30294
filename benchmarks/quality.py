"""`linkwright profile` on invented people with planted violations of two rules.

python -m benchmarks.quality [ROWS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timer import LINKWRIGHT, timed
from linkwright.synth.people import generate


def planted(rows: int, seed: int = 0, share: float = 0.01) -> tuple[pd.DataFrame, set[str]]:
    """Return people, and the ids of those who were given a wrong town or a wrong sex.

    Postcodes vary in size, and one in twenty truly spans two towns. Doctors are of either sex.
    """
    random = np.random.default_rng(seed)
    people = generate(rows, seed, duplicates=0).table.cells.to_pandas()
    postcodes, towns = max(rows // 50, 20), people.city[people.city != ""].unique()[: max(rows // 200, 5)]
    sizes = random.lognormal(0, 0.8, postcodes)
    postcode = random.choice(postcodes, rows, p=sizes / sizes.sum())
    town = (postcode + ((postcode % 20 == 0) & (random.random(rows) < 0.4))) % len(towns)
    is_female = random.random(rows) < 0.5
    titles = np.where(is_female, random.choice(["Mrs", "Ms", "Miss"], rows), "Mr")
    people["title"] = np.where(random.random(rows) < 0.05, "Dr", titles)

    wrong_town = (random.random(rows) < share / 2) & (postcode % 20 > 0)
    wrong_sex = (random.random(rows) < share / 2) & (people.title != "Dr").to_numpy()
    town = (town + wrong_town * random.integers(1, len(towns), rows)) % len(towns)
    people = people.assign(
        postcode=(10_000 + postcode).astype(str),
        city=np.asarray(towns)[town],
        sex=np.where(is_female ^ wrong_sex, "F", "M"),
    )
    return people, set(people.id[wrong_town | wrong_sex])


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        people, wrong = planted(rows)
        people.to_csv(folder / "people.csv", index=False)
        del people
        print(timed(LINKWRIGHT, "profile", folder / "people.csv", "--id", "id", "--out", folder))
        found = set(pd.read_csv(folder / "exceptions.csv").id)
    print(f"Found {len(found & wrong):,} of {len(wrong):,}, with {len(found - wrong):,} false alarms.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
