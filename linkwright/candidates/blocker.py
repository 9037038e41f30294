"""What every way of choosing pairs provides."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from linkwright.declarations import Declaration
from linkwright.inputs import Inputs
from linkwright.pairs import Pairs
from linkwright.progress import Progress
from linkwright.spec import Column


@dataclass(frozen=True, kw_only=True)
class Blocker(Declaration):
    # The pairs in scope that one pass finds, given the job's compared columns and this pass's settings.
    pairs: Callable[[Inputs, tuple[Column, ...], dict[str, Any], Progress], Pairs]
