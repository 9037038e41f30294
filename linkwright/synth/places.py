"""An invented country's cities, postcodes, streets and phone numbers."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.synth.names import surnames
from linkwright.tables.cells import TEXT, concatenated

STREET_WORDS = {
    "Street": "St",
    "Road": "Rd",
    "Avenue": "Ave",
    "Drive": "Dr",
    "Lane": "Ln",
    "Court": "Ct",
    "Place": "Pl",
    "Boulevard": "Blvd",
}
_SUFFIXES = ("ton", "ville", "field", "burg", "wood", "ford", "port", "dale")
_CITY_ENDINGS = (*_SUFFIXES, " Falls", " Park", " Springs")
_MAX_POSTCODES = 40_000  # About as many as the United States has.
_STREETS_PER_POSTCODE = 60


def digits(numbers: np.ndarray, width: int = 0) -> pa.Array:
    return pc.ascii_lpad(pa.array(numbers).cast(TEXT), width, "0")


def _skewed(count: int, offset: float) -> np.ndarray:
    """Return probabilities by Zipf's law, which the sizes of cities and the use of street names follow."""
    weights = 1 / (np.arange(count) + offset)
    return weights / weights.sum()


@dataclass(frozen=True)
class Country:
    """A place is known by the number of its postcode. A city's postcodes are neighbours."""

    postcodes: pa.Array
    cities: pa.Array  # By postcode.
    first_of_city: np.ndarray
    postcodes_in_city: np.ndarray
    area_codes: np.ndarray
    street_names: pa.Array
    streets: np.ndarray  # For each postcode, the numbers of its streets' names.

    @classmethod
    def invent(cls, rng: np.random.Generator, homes: int) -> "Country":
        count = min(int(20 + 1.2 * homes**0.65), _MAX_POSTCODES)
        city = np.sort(rng.choice(count, count, p=_skewed(count, 4)))
        _, first, city, sizes = np.unique(city, return_index=True, return_inverse=True, return_counts=True)
        stems = surnames().spell(rng.choice(max(2 * len(first), 1_000), len(first), replace=False))
        endings = pa.array(_CITY_ENDINGS, TEXT).take(rng.integers(len(_CITY_ENDINGS), size=len(first)))
        gaps = np.sort(rng.integers(1_000, 99_999 - count, len(first)))
        name_count = 2_000 + 4 * count
        kinds = rng.choice(len(STREET_WORDS), name_count, p=_skewed(len(STREET_WORDS), 1.5))
        street_types = pa.array(list(STREET_WORDS), TEXT).take(kinds)
        street_names = concatenated(surnames().spell(rng.permutation(name_count)), " ", street_types)
        return cls(
            postcodes=digits(gaps[city] + np.arange(count), 5),
            cities=concatenated(stems, endings).take(city),
            first_of_city=first[city],
            postcodes_in_city=sizes[city],
            area_codes=rng.integers(201, 990, len(first))[city],
            street_names=street_names,
            streets=rng.choice(name_count, (count, _STREETS_PER_POSTCODE), p=_skewed(name_count, 20)),
        )

    def anywhere(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return rng.integers(len(self.postcodes), size=count)

    def in_same_city(self, rng: np.random.Generator, places: np.ndarray) -> np.ndarray:
        return self.first_of_city[places] + rng.integers(self.postcodes_in_city[places])

    def addresses(self, rng: np.random.Generator, places: np.ndarray) -> pa.Array:
        streets = self.streets[places, rng.integers(_STREETS_PER_POSTCODE, size=len(places))]
        houses = 1 + (rng.random(len(places)) ** 2.5 * 2_000).astype(np.int64)
        return concatenated(digits(houses), self.street_names.take(streets), between=" ")

    def phones(self, rng: np.random.Generator, places: np.ndarray) -> np.ndarray:
        return self.area_codes[places] * 10**7 + rng.integers(2 * 10**6, 10**7, len(places))


def spell_phones(phones: np.ndarray) -> pa.Array:
    dashed = pc.binary_replace_slice(digits(phones), 6, 6, "-")
    return pc.binary_replace_slice(dashed, 3, 3, "-")
