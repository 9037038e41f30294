"""Lists of invented people in which some appear more than once. The same seed gives the same list."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.synth import slips
from linkwright.synth.households import Population, happens, populate
from linkwright.synth.labelled_tables import Labelled, TwoFiles
from linkwright.synth.names import given_names, surnames
from linkwright.synth.places import Country, digits, spell_phones
from linkwright.tables.cells import TEXT, concatenated
from linkwright.tables.table import Table

MAX_DUPLICATES = 0.9  # The largest share of one list's rows that can repeat a person.
MAX_ROWS = 20_000_000

Slip = Callable[[np.random.Generator, pa.Array], pa.Array]

# For each column, in order: a slip, and its probability in a person's first row and in a later one.
_SLIPS: dict[str, tuple[tuple[Slip, float, float], ...]] = {
    "given_name": (
        (slips.nickname, 0.01, 0.1),
        (slips.mistype, 0.01, 0.12),
        (slips.initial, 0.002, 0.02),
        (slips.blank, 0.002, 0.02),
    ),
    "surname": ((slips.mistype, 0.01, 0.13), (slips.blank, 0.002, 0.01)),
    "sex": ((slips.blank, 0.02, 0.06),),
    "date_of_birth": (
        (slips.wrong_date, 0.005, 0.05),
        (slips.swap_day_and_month, 0.005, 0.08),
        (slips.blank, 0.01, 0.05),
    ),
    "address": ((slips.abbreviate_street, 0.1, 0.25), (slips.mistype, 0.01, 0.15), (slips.blank, 0.01, 0.04)),
    "city": ((slips.mistype, 0.005, 0.07), (slips.blank, 0.01, 0.03)),
    "postcode": ((slips.wrong_digit, 0.005, 0.04), (slips.blank, 0.01, 0.05)),
    "phone": ((slips.wrong_digit, 0.005, 0.05), (slips.blank, 0.08, 0.15)),
}
# Probabilities in a later row.
_MOVED, _NEW_MOBILE, _MARRIED, _NAMES_SWAPPED = 0.12, 0.08, 0.02, 0.01
_STAYS_IN_CITY = 0.6  # Of moves.
_SHARES_PHONE = 0.5  # Of households.


def generate(rows: int, seed: int = 0, *, duplicates: float = 0.25, households: bool = True) -> Labelled:
    """Make one shuffled list. `duplicates` is the share of its rows that repeat a person."""
    _check(rows, seed, "duplicates", duplicates, MAX_DUPLICATES)
    rng = np.random.default_rng(seed)
    people = max(rows - round(rows * duplicates), 1)
    proneness = rng.gamma(0.7, size=people) + 1e-9
    copies = rng.choice(people, rows - people, p=proneness / proneness.sum())
    order = rng.permutation(rows)
    person = np.concatenate([np.arange(people), copies])[order]
    return _listed(rng, populate(rng, people, households=households), person, order >= people)


def generate_two(
    rows_a: int, rows_b: int, seed: int = 0, *, overlap: float = 0.5, households: bool = True
) -> TwoFiles:
    """Make two lists with no duplicates of their own. `overlap` is the share of the shorter in both."""
    for rows in (rows_a, rows_b, rows_a + rows_b):
        _check(rows, seed, "overlap", overlap, 1)
    rng = np.random.default_rng(seed)
    shared = round(min(rows_a, rows_b) * overlap)
    people = rng.permutation(rows_a + rows_b - shared)
    person = np.concatenate([rng.permutation(people[:rows_a]), rng.permutation(people[-rows_b:])])
    population = populate(rng, len(people), households=households)
    return _listed(rng, population, person, np.arange(len(person)) >= rows_a).split(rows_a)


def _check(rows: int, seed: int, name: str, share: float, max_share: float) -> None:
    if not 1 <= rows <= MAX_ROWS:
        raise InputError(f"The number of rows must be from 1 to {MAX_ROWS:,}, not {rows:,}.")
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    if not 0 <= share <= max_share:
        raise InputError(f"{name} must be from 0 to {max_share}, not {share}.")


def _listed(rng: np.random.Generator, people: Population, person: np.ndarray, later: np.ndarray) -> Labelled:
    """Make a row for each entry of `person`. Those marked `later` were entered with less care."""
    columns = {**_personal(rng, people, person, later), **_contact(rng, people, person, later)}
    for name, column_slips in _SLIPS.items():
        for slip, in_first, in_later in column_slips:
            chosen = pa.array(happens(rng, np.where(later, in_later, in_first), len(person)))
            spoiled = slip(rng, columns[name].filter(chosen))
            columns[name] = pc.replace_with_mask(columns[name], chosen, spoiled)
    swapped = pa.array(later & happens(rng, _NAMES_SWAPPED, len(person)))
    given, surname = columns["given_name"], columns["surname"]
    columns["given_name"] = pc.if_else(swapped, surname, given)
    columns["surname"] = pc.if_else(swapped, given, surname)
    numbers = digits(np.arange(1, len(person) + 1), len(str(len(person))))
    ids = concatenated("P", numbers)
    return Labelled(Table("people.csv", pa.table({"id": ids, **columns})), person.astype(np.int32))


def _personal(
    rng: np.random.Generator, people: Population, person: np.ndarray, later: np.ndarray
) -> dict[str, pa.Array]:
    female, given = people.female[person], people.given_name[person]
    as_female, as_male = (given_names(sex).spell(given) for sex in (True, False))
    married = later & female & happens(rng, _MARRIED, len(person))
    new_surname = surnames().draw(rng, len(people.surname))
    return {
        "given_name": pc.if_else(pa.array(female), as_female, as_male),
        "surname": surnames().spell(np.where(married, new_surname[person], people.surname[person])),
        "sex": pa.array(["M", "F"], TEXT).take(female.astype(np.int8)),
        "date_of_birth": pa.array(people.born[person]).cast(TEXT),
    }


def _contact(
    rng: np.random.Generator, people: Population, person: np.ndarray, later: np.ndarray
) -> dict[str, pa.Array]:
    homes, household = int(people.household[-1]) + 1, people.household[person]
    country = Country.invent(rng, homes)
    # Every household has a first home and a next one, so relatives who moved moved together.
    first = country.anywhere(rng, homes)
    near, far = country.in_same_city(rng, first), country.anywhere(rng, homes)
    places = np.concatenate([first, np.where(happens(rng, _STAYS_IN_CITY, homes), near, far)])
    home = household + homes * (later & happens(rng, _MOVED, len(person)))
    mobile = country.phones(rng, first[people.household])[person]
    mobile = np.where(
        later & happens(rng, _NEW_MOBILE, len(person)), country.phones(rng, places[home]), mobile
    )
    phone = np.where(happens(rng, _SHARES_PHONE, homes)[household], country.phones(rng, places)[home], mobile)
    return {
        "address": country.addresses(rng, places).take(home),
        "city": country.cities.take(places[home]),
        "postcode": country.postcodes.take(places[home]),
        "phone": spell_phones(phone),
    }
