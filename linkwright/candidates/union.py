"""The pairs of all a job's passes together."""

from linkwright.candidates import BLOCKERS
from linkwright.candidates.blocker import Blocker
from linkwright.candidates.blocks import check_count
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.declarations import Settings
from linkwright.progress import SILENT, Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Choice, Spec


def passes(spec: Spec, progress: Progress) -> list[tuple[Blocker, Settings, Progress]]:
    """Return each blocking pass with its settings and its share of the progress. The default is `auto`."""
    chosen, found = spec.blocking or (Choice(name="auto"),), []
    for index, choice in enumerate(chosen):
        blocker, share = BLOCKERS[choice.name], progress.part(index / len(chosen), (index + 1) / len(chosen))
        found.append((blocker, blocker.settings(choice), share))
    return found


def pooled(one: Pairs, other: Pairs) -> Pairs:
    if not len(one):
        return other
    both = one | other
    check_count(len(both), "Use fewer passes.")
    return both


def candidate_pairs(inputs: Inputs, spec: Spec, progress: Progress = SILENT) -> Pairs:
    """Return every pair that any of the `passes` finds.

    The spec's columns must be filled in. Raises `TooManyPairs` past the limit.
    """
    found = NO_PAIRS
    for blocker, settings, share in passes(spec, progress):
        found = pooled(found, blocker.pairs(inputs, spec.columns, settings, share))
    return found
