"""The sources of one job, with what is known about their pairs."""

from dataclasses import dataclass

from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.sources.decisions import NO_REVIEWS, Reviews
from linkwright.sources.edits import Edit
from linkwright.sources.sources import Sources
from linkwright.tables.table import Table


@dataclass(frozen=True)
class Inputs(Sources):
    truth: Pairs | None = None  # Every true pair in scope.
    same: Pairs = NO_PAIRS  # The pairs that reviewers took for matches,
    different: Pairs = NO_PAIRS  # and for non-matches.
    reviews: Reviews = NO_REVIEWS  # The same decisions, with who made them and when.
    unknown: Pairs = NO_PAIRS  # Pairs that the truth cannot judge, which are never scored.
    edits: tuple[Edit, ...] = ()  # Cells of the merged list that were typed over.
    suppression: tuple[Table, ...] = ()  # Lists of those who must not be contacted.
