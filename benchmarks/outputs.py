"""Time the outputs on generated people, and score their households.

    python -m benchmarks.outputs 20000 1000000

Some households are rehoused in blocks of flats, and some people in care homes and offices, where each counts
as a household alone. Figures are over pairs of people with an address. One row in a hundred is suppressed.
"""

import argparse
import time

import numpy as np
import pandas as pd

import linkwright
from linkwright.synth.households import populate
from linkwright.synth.people import _listed

TABLES = ("households", "suppressed", "merged", "mailing", "merge_plan", "original_a")
# For each kind of building: the share of households there, how many are in one, and its address.
BUILDINGS = {
    "flats": (0.10, 12, "Flat {unit}, {address}"),
    "flats with no numbers": (0.02, 12, "{address}"),
    "care homes": (0.02, 15, "Oakview Care Home, {address}"),
    "offices with no name": (0.02, 15, "{address}"),
}


def people(rows: int, seed: int = 1) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a list with a date for each row, and each row's true person, household and kind of building."""
    rng, count = np.random.default_rng(seed), rows * 3 // 4
    population, later = populate(rng, count, households=True), np.arange(rows) >= count
    person = np.r_[np.arange(count), rng.integers(0, count, rows - count)]
    listed = _listed(rng, population, person, later).table.cells.to_pandas()
    listed["updated"] = np.where(later, "2025-06-01", "2021-06-01")
    truth = pd.DataFrame({"person": person, "household": population.household[person], "building": "houses"})
    draw, start = rng.random(rows), 0.0
    for kind, (share, size, pattern) in BUILDINGS.items():
        is_home = kind.startswith("flats")
        tenant = truth.household if is_home else truth.person
        moves = (draw[tenant] >= start) & (draw[tenant] < start + share) & (truth.building == "houses")
        start += share
        places = rng.permutation(tenant[moves].nunique())[pd.factorize(tenant[moves])[0]]
        sites = listed[moves & (listed[["address", "city", "postcode"]] != "").all(axis=1)]
        site = sites[~sites.address.str.split().str[0].add(sites.postcode).duplicated()].iloc[places // size]
        addresses = zip(places % size + 1, site.address, strict=True)
        listed.loc[moves, "address"] = [pattern.format(unit=unit, address=each) for unit, each in addresses]
        listed.loc[moves, ["city", "postcode"]] = site[["city", "postcode"]].to_numpy()
        truth.loc[moves, "building"] = kind
        if not is_home:
            truth.loc[moves, "household"] = rows + truth.person[moves]
    return listed, truth


def pairs(rows: pd.DataFrame, *columns: str) -> int:
    sizes = rows.groupby(list(columns)).size()
    return int((sizes * (sizes - 1) // 2).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="+")
    for rows in parser.parse_args().rows:
        listed, truth = people(rows)
        stop = listed.sample(frac=0.01, random_state=1)[["given_name", "surname", "address", "postcode"]]
        started = time.process_time()
        linkage = linkwright.link(listed, id="id", suppress=stop)
        seconds = {"linking": time.process_time() - started}
        for name in TABLES:
            started = time.process_time()
            linkage.arrow_table(name)
            seconds[name] = time.process_time() - started
        print(
            f"{rows:,} rows. CPU seconds:", ", ".join(f"{name} {each:.1f}" for name, each in seconds.items())
        )

        found = linkage.table("households")
        truth["found"], truth["is_out"] = (
            found.household_id,
            found.entity_id.isin(linkage.table("suppressed").entity_id),
        )
        is_listed = truth.person.isin(truth.person[stop.index])
        print(f"  Rows suppressed: {truth.is_out[is_listed].mean():.2%} of those listed, ", end="")
        print(f"{truth.is_out[~is_listed].mean():.2%} of the others")
        housed = truth[listed.address != ""].drop_duplicates("person")
        for kind, part in [("all", housed), *housed.groupby("building")]:
            right, made, true = (
                pairs(part, "found", "household"),
                pairs(part, "found"),
                pairs(part, "household"),
            )
            score = f", F1 {2 * right / (made + true):.3f}" if true else ""
            print(f"  {kind}: {len(part):,} people, {made - right:,} wrong pairs, ", end="")
            print(f"{right:,} of {true:,} found{score}")


if __name__ == "__main__":
    main()
