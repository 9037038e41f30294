"""A population of invented people who live in households. The shares are plausible, not measured."""

from dataclasses import dataclass

import numpy as np

from linkwright.core.pairs import ranges
from linkwright.synth.names import given_names, surnames

_SIZES = (0.45, 0.3, 0.12, 0.09, 0.04)  # The share of households with 1 to 5 people on the list.
_SPOUSE_KEEPS_SURNAME = 0.2
_TWINS = 0.06  # Of second children.
_NAMED_AFTER_FATHER = 0.05  # Of first children who are boys.
_YEAR = 365.25
_OLDEST_BIRTH = np.datetime64("1935-01-01")


@dataclass(frozen=True)
class Population:
    """One entry per person. Names are ranks in the lists of `names`."""

    household: np.ndarray
    female: np.ndarray
    given_name: np.ndarray
    surname: np.ndarray
    born: np.ndarray


def happens(rng: np.random.Generator, probability: float | np.ndarray, count: int) -> np.ndarray:
    """Return so many Bernoulli trials."""
    return rng.random(count) < probability


def populate(rng: np.random.Generator, people: int, *, households: bool) -> Population:
    """Invent the people. A household is a head, then a spouse, then children."""
    sizes = 1 + rng.choice(len(_SIZES), people, p=_SIZES) if households else np.ones(people, int)
    sizes = sizes[: np.searchsorted(np.cumsum(sizes), people) + 1]
    household = np.repeat(np.arange(len(sizes)), sizes)[:people]
    place = ranges(np.zeros_like(sizes), sizes)[:people]
    head = np.arange(people) - place

    female = happens(rng, 0.5, people)
    female = np.where((place == 1) & happens(rng, 0.97, people), ~female[head], female)
    surname = surnames().draw(rng, people)
    surname = np.where((place == 1) & happens(rng, _SPOUSE_KEEPS_SURNAME, people), surname, surname[head])

    years = rng.uniform(0, np.where(sizes[household] > 2, 48, 70))[head]
    years += np.select([place == 1, place > 1], [rng.normal(0, 4, people), rng.uniform(22, 38, people)])
    born = _OLDEST_BIRTH + (years * _YEAR).astype("timedelta64[D]")
    twins = np.flatnonzero((place == 3) & happens(rng, _TWINS, people))
    born[twins] = born[twins - 1]

    given_name = _given_names(rng, female, household)
    father = np.where(female[head], np.minimum(head + 1, people - 1), head)
    junior = (place == 2) & ~female & ~female[father] & happens(rng, _NAMED_AFTER_FATHER, people)
    given_name[junior] = given_name[father[junior]]
    return Population(household, female, given_name, surname, born)


def _given_names(rng: np.random.Generator, female: np.ndarray, household: np.ndarray) -> np.ndarray:
    """Return names that differ within each household."""
    names, unnamed = np.zeros(len(female), np.int32), np.ones(len(female), bool)
    while unnamed.any():
        for sex in (False, True):
            chosen = unnamed & (female == sex)
            names[chosen] = given_names(sex).draw(rng, int(chosen.sum()))
        unnamed[:] = False
        for gap in range(1, len(_SIZES)):
            unnamed[gap:] |= (household[gap:] == household[:-gap]) & (names[gap:] == names[:-gap])
    return names
