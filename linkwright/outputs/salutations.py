"""Joint salutations, such as "Arthur and Eleanor Martin"."""

import re
from collections.abc import Sequence
from functools import lru_cache

from linkwright.core.wording import in_prose
from linkwright.text.folding import fold
from linkwright.text.names import BETWEEN_PARTNERS, TITLES, full_forms
from linkwright.transform.capitals import capitalised

NOBODY = "The Occupier"
_MAX_GIVEN_NAMES = 4  # More of one surname are addressed as a family.
_BETWEEN_PARTNERS = re.compile(BETWEEN_PARTNERS, re.IGNORECASE)
_folded = lru_cache(maxsize=100_000)(fold)


def salutation(members: Sequence[tuple[str, str]]) -> str:
    """Address people who are given as (given name, surname). Their order makes no difference."""
    families: dict[str, tuple[str, list[str]]] = {}
    for own, surname in sorted((_given_names(given), _surname(surname)) for given, surname in members):
        families.setdefault(_folded(surname), (surname, []))[1].extend(own)
    everyone = [name for surname, given in families.values() if surname for name in given]
    parts = []
    for surname, given in families.values():
        distinct = _without_repeats(given, [] if surname else everyone)
        if not surname:
            parts += distinct
        elif not distinct or len(distinct) > _MAX_GIVEN_NAMES:
            parts.append(f"The {surname} {'family' if distinct else 'household'}")
        else:
            parts.append(f"{in_prose(distinct)} {surname}")
    return in_prose(parts) or NOBODY


@lru_cache(maxsize=100_000)
def _given_names(written: str) -> tuple[str, ...]:
    """Return the one or two names in a cell, without titles. "AL" and "VIC" are no regions here."""
    names = (
        " ".join(word for word in name.split() if _folded(word) not in TITLES)
        for name in _BETWEEN_PARTNERS.split(written)
    )
    return tuple(
        capitalised(name.lower() if name.isupper() and len(name) > 2 else name) for name in names if name
    )


@lru_cache(maxsize=100_000)
def _surname(written: str) -> str:
    """Return a surname in its usual case. One that was typed in mixed case, as "van Dijk" is, stays."""
    if not (written.isupper() or written.islower()):
        return written
    return capitalised(written)


def _without_repeats(names: list[str], named: list[str]) -> list[str]:
    """Return the names in order, without those that only repeat or abbreviate another or one `named`."""
    kept: list[str] = []
    for name in sorted(set(names), key=lambda name: (-len(name), name))[: 2 * _MAX_GIVEN_NAMES + 1]:
        if not any(_abbreviates(_folded(name), _folded(other)) for other in (*kept, *named)):
            kept.append(name)
    return sorted(kept)


def _abbreviates(short: str, long: str) -> bool:
    is_initial = len(short) == 1 and long.startswith(short)
    return is_initial or short in (long, long.partition(" ")[0]) or long in full_forms().get(short, ())
