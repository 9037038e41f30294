"""The pairs of all a job's passes together."""

from linkwright.candidates import BLOCKERS
from linkwright.candidates.blocks import check_count
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.progress import SILENT, Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Choice, Spec


def passes(spec: Spec) -> tuple[Choice, ...]:
    return spec.blocking or (Choice(name="auto"),)


def pooled(one: Pairs, other: Pairs) -> Pairs:
    if not len(one):
        return other
    both = one | other
    check_count(len(both), "Use fewer passes.")
    return both


def candidate_pairs(inputs: Inputs, spec: Spec, progress: Progress = SILENT) -> Pairs:
    """Return every pair that any pass of `spec.blocking` finds, or that `auto` finds if it names none.

    The spec's columns must be filled in. Raises `TooManyPairs` past the limit.
    """
    chosen = [(BLOCKERS[choice.name], BLOCKERS[choice.name].settings(choice)) for choice in passes(spec)]
    found = NO_PAIRS
    for index, (blocker, settings) in enumerate(chosen):
        share = progress.part(index / len(chosen), (index + 1) / len(chosen))
        found = pooled(found, blocker.pairs(inputs, spec.columns, settings, share))
    return found
