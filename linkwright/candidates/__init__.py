"""Choosing which pairs to compare. Each module that declares a `Blocker` adds it to `BLOCKERS`."""

from linkwright.candidates.blocker import Blocker
from linkwright.declarations import Registry

BLOCKERS = Registry("way of choosing pairs", __name__, Blocker)
