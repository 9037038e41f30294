"""What every way of choosing pairs provides."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from linkwright.candidates.blocks import Blocks, pairs_within
from linkwright.candidates.key_values import Key, read_keys
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope
from linkwright.declarations import Declaration, Parameter, Settings
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column

Grouper = Callable[[Inputs, tuple[Column, ...], Settings, Progress], Iterator[Blocks]]

CHOOSING = "Choosing pairs"
LARGEST = Parameter("largest", int, 20, "Blocks of more rows than this are too common, and are left out.", 2)


@dataclass(frozen=True, kw_only=True)
class Blocker(Declaration):
    # The pairs in scope that one pass finds, given the job's compared columns and this pass's settings.
    pairs: Callable[[Inputs, tuple[Column, ...], Settings, Progress], Pairs]
    blocks: Grouper | None = None  # Where the pairs are those within blocks: the blocks, key by key.
    cure: str = ""  # What to change when there are too many pairs.


def by_each_key(blocks_of: Callable[[Key, Scope, Settings], Blocks]) -> Grouper:
    """Return a grouper that calls `blocks_of` for each key in the setting `keys`."""

    def blocks(
        inputs: Inputs, columns: tuple[Column, ...], settings: Settings, progress: Progress
    ) -> Iterator[Blocks]:
        keys = read_keys(inputs, columns, settings["keys"])
        for index, key in enumerate(keys):
            progress.advance(index / len(keys), CHOOSING)
            yield blocks_of(key, inputs.scope, settings)

    return blocks


def by_blocks(
    name: str, title: str, help: str, blocks: Grouper, *parameters: Parameter, cure: str
) -> Blocker:
    """Return a blocker that compares the rows within each of its blocks."""
    return Blocker(
        name=name,
        title=title,
        help=help,
        parameters=parameters,
        advanced=True,
        pairs=lambda *job: pairs_within(blocks(*job), cure),
        blocks=blocks,
        cure=cure,
    )
