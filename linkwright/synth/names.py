"""Names with the skew of real ones: a few are very common, and new ones keep turning up as a list grows."""

import importlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
from anyascii import anyascii

from linkwright.tables.cells import TEXT, concatenated

_LOCALES = ("en_GB", "en_IE", "en_NZ", "es_ES", "it_IT", "de_DE", "fr_FR", "nl_NL", "sv_SE", "pt_BR", "en_IN")
_RAREST_RANK = 2_000_000


@dataclass(frozen=True)
class Names:
    """Names by rank: common ones at their real frequencies, rarer real ones, and then invented ones."""

    listed: pa.Array
    weights: np.ndarray  # Of the common names, with which `listed` starts.
    tail_share: float  # How many people have none of the common names.
    tail_decay: float  # Of those, the share beyond a rank falls as this power of the rank.
    heads: pa.Array
    endings: pa.Array

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        common = rng.choice(len(self.weights), count, p=self.weights)
        floor = (len(self.weights) / _RAREST_RANK) ** self.tail_decay
        rare = len(self.weights) * rng.uniform(floor, 1, count) ** (-1 / self.tail_decay)
        return np.where(rng.random(count) < self.tail_share, rare, common).astype(np.int32)

    def spell(self, ranks: np.ndarray) -> pa.Array:
        distinct, positions = np.unique(ranks, return_inverse=True)
        invented = distinct[distinct >= len(self.listed)].astype(np.int64)
        laps, head = np.divmod(invented, len(self.heads))
        ending = (laps + head * 7919) % len(self.endings)  # A prime stride: neighbours in rank end unalike.
        spliced = concatenated(self.heads.take(head), self.endings.take(ending))
        real = self.listed.take(distinct[: len(distinct) - len(invented)])
        return pa.concat_arrays([real, spliced]).take(positions)


def _provided(locale: str, kind: str) -> Iterable[str]:
    names = getattr(importlib.import_module(f"faker.providers.person.{locale}").Provider, kind, ())
    return names if isinstance(names, dict | tuple | list) else ()


def _shuffled(words: Iterable[str]) -> list[str]:
    ordered = sorted(set(words))
    return [ordered[index] for index in np.random.default_rng(0).permutation(len(ordered))]


def _names(kind: str, tail_share: float, tail_decay: float) -> Names:
    common = _provided("en_US", kind)
    assert isinstance(common, dict)
    others = {anyascii(name) for locale in _LOCALES for name in _provided(locale, kind)} - set(common)
    listed = [*common, *_shuffled(name for name in others if re.fullmatch(r"[A-Z][A-Za-z']{2,13}", name))]
    halves = [
        found for name in listed if (found := re.fullmatch(r"(.+?[aeiou][lnrs]?)([^aeiou][aeiou].*)", name))
    ]
    weights = np.array(list(common.values()))
    heads, endings = (pa.array(_shuffled(found[half] for found in halves), TEXT) for half in (1, 2))
    return Names(pa.array(listed, TEXT), weights / weights.sum(), tail_share, tail_decay, heads, endings)


@cache
def surnames() -> Names:
    # Roughly as in the United States, where the commonest 1,000 surnames cover two people in five.
    return _names("last_names", 0.58, 0.25)


@cache
def given_names(female: bool) -> Names:
    return _names("first_names_female", 0.3, 0.7) if female else _names("first_names_male", 0.2, 0.7)
