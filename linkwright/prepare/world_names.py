"""Given names and surnames of many countries, from Faker's lists. Loading them takes about half a second,
so they are asked only where the English names leave a doubt."""

import pkgutil
from collections.abc import Collection
from functools import cache
from importlib import import_module

from linkwright.prepare.words import fold


@cache
def given_names() -> frozenset[str]:
    return _listed("first_names", "first_romanized_names")


@cache
def surnames() -> frozenset[str]:
    return _listed("last_names", "last_romanized_names", "middle_names")


def _listed(*starts: str) -> frozenset[str]:
    """Faker keeps each list in one attribute or several, such as `first_names_female`."""
    package = import_module("faker.providers.person")
    found: set[str] = set()
    for locale in pkgutil.iter_modules(package.__path__):
        provider = import_module(f"{package.__name__}.{locale.name}").Provider
        for attribute, names in vars(provider).items():
            if attribute.startswith(starts) and isinstance(names, Collection):
                found.update(names)
    return frozenset(word for name in found for word in fold(name).split())
