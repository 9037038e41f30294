"""What a choice of passes would compare, for showing before the run."""

from dataclasses import dataclass

from linkwright.candidates.blocks import Block, TooManyPairs, pairs_within
from linkwright.candidates.union import passes, pooled
from linkwright.core.pairs import NO_PAIRS
from linkwright.progress import SILENT, Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

_MAX_BLOCKS_SHOWN = 5


@dataclass(frozen=True)
class Preview:
    """`dataclasses.asdict` of it is JSON."""

    all_pairs: int  # What comparing everything would take.
    largest: tuple[Block, ...]  # Those that make the most pairs, of the passes that work by blocks.
    keys: tuple[str, ...]  # What those passes group the rows by.
    refusal: str | None = None  # Why the job would be refused. The figures below are then None.
    pairs: int | None = None
    reduction_ratio: float | None = None  # The share of all pairs that is not compared.
    true_share: float | None = None  # The share of true pairs that is compared. None without truth.


def preview(inputs: Inputs, spec: Spec, progress: Progress = SILENT) -> Preview:
    """Return exact figures, at the cost of choosing the pairs. The spec's columns must be filled in.

    Too many pairs are reported in `refusal`. Settings that make no sense raise `InputError`.
    """
    found, refusal = NO_PAIRS, None
    blocks: list[Block] = []
    keys: list[str] = []
    try:
        for blocker, settings, share in passes(spec, progress):
            job = inputs, spec.columns, settings, share
            if blocker.blocks is None:
                found = pooled(found, blocker.pairs(*job))
                continue
            groupings = list(blocker.blocks(*job))
            keys += [grouping.key for grouping in groupings]
            blocks += [block for grouping in groupings for block in grouping.largest(_MAX_BLOCKS_SHOWN)]
            found = pooled(found, pairs_within(groupings, blocker.cure))
    except TooManyPairs as error:
        refusal = str(error)
    largest = tuple(sorted(blocks, key=lambda block: -block.pairs)[:_MAX_BLOCKS_SHOWN])
    everything, truth = inputs.scope.pair_count, inputs.truth
    if refusal:
        return Preview(everything, largest, tuple(keys), refusal)
    return Preview(
        everything,
        largest,
        tuple(keys),
        pairs=len(found),
        reduction_ratio=1 - len(found) / everything if everything else 0.0,
        true_share=float(found.contains(truth.left, truth.right).mean()) if truth else None,
    )
