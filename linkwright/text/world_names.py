"""Given names and surnames of many countries, from Faker's lists."""

import pkgutil
from collections.abc import Collection
from functools import cache
from importlib import import_module

import numpy as np

from linkwright.text.folding import fold
from linkwright.text.table_cache import cached_arrays

_COMMONEST = ("en_US", "en_GB", "es_MX", "pt_BR", "fr_FR", "it_IT", "pl_PL", "ru_RU")


@cache
def given_names() -> frozenset[str]:
    return _listed("first_names", "first_romanized_names")


@cache
def surnames() -> frozenset[str]:
    return _listed("last_names", "last_romanized_names", "middle_names")


@cache
def of_one_sex() -> tuple[frozenset[str], frozenset[str]]:
    """Return men's names and women's, as the commonest lists have them."""
    men, women = (_listed(f"first_names_{sex}", locales=_COMMONEST) for sex in ("male", "female"))
    return men - women, women - men


def _listed(*starts: str, locales: Collection[str] = ()) -> frozenset[str]:
    stored = cached_arrays(starts[0], lambda: {"words": np.array(" ".join(_from_faker(starts, locales)))})
    return frozenset(stored["words"].item().split())


def _from_faker(starts: tuple[str, ...], locales: Collection[str]) -> set[str]:
    """Faker keeps each list in one attribute or several, such as `first_names_female`."""
    package = import_module("faker.providers.person")
    found: set[str] = set()
    for locale in locales or [module.name for module in pkgutil.iter_modules(package.__path__)]:
        provider = import_module(f"{package.__name__}.{locale}").Provider
        for attribute, names in vars(provider).items():
            if attribute.startswith(starts) and isinstance(names, Collection):
                found.update(names)
    words = [fold(name).split() for name in found]
    # The second word of a double name may be of the other sex, as in José María.
    return {word for name in words if len(name) == 1 or not locales for word in name}
