"""Linking two encoded files: similar Bloom filters, odds that are learned from them, and assignment."""

import math
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from linkwright.assign.assigner import PARTNERS, Assigner, unique_sources
from linkwright.clk import search
from linkwright.clk.files import CLK, check_alike, filters_of, is_encoded
from linkwright.clk.odds import discounted, match_odds
from linkwright.core.artifacts import Plan, ShardOutput
from linkwright.core.pairs import Pairs
from linkwright.core.scores import Scores
from linkwright.core.threads import in_turn, slices
from linkwright.declarations import Parameter
from linkwright.errors import InputError
from linkwright.methods.method import Method
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Choice, Column, Spec
from linkwright.tables.table import Table

_MAX_ALL_PAIRS = 1_000_000_000  # They take one core a few seconds.
_PAIRS_PER_SHARD, _PAIRS_AT_ONCE = 1_000_000_000, 10_000_000
_TABLES_PER_SHARD, _TABLES_AT_ONCE = 64, 16
_MIN_KEPT = 0.01
_TABLES = Parameter(
    "lsh_tables",
    int,
    None,
    "How many keys of random bits choose the pairs. More find more, and 0 compares all pairs. "
    "By default 128 beyond a billion pairs.",
    minimum=0,
    maximum=4096,
)
_DEFAULT_TABLES = 128


def with_encoded_method(spec: Spec, tables: Iterable[Table]) -> Spec:
    """Return the spec with the only method that encoded files have, if there is such a file."""
    if not any(is_encoded(table.columns) for table in tables):
        return spec
    if spec.method.name not in ("auto", ENCODED.name) or spec.model:
        raise InputError("Encoded files have a method of their own. Leave the method as it is by default.")
    method = Choice(name=ENCODED.name, parameters=spec.method.parameters)
    return spec.replace(method=method, columns=())


def _columns(inputs: Inputs, spec: Spec) -> tuple[Column, ...]:
    for table in inputs.tables:
        if not is_encoded(table.columns):
            raise InputError(f"{table.name} is not encoded. Encode both files with the same secret first.")
    return (Column(a=(CLK,)),)


def _check(inputs: Inputs, spec: Spec) -> None:
    if spec.kind != "merge" or not inputs.scope.is_bipartite:
        raise InputError(
            "Encoded files are linked two at a time. Duplicates within one are found before it is encoded."
        )
    if spec.blocking and [choice.name for choice in spec.blocking] != ["auto"]:
        raise InputError("Encoded files have no values to block by. Set lsh_tables instead.")
    check_alike(*inputs.tables)


def _plan(inputs: Inputs, spec: Spec, progress: Progress) -> Plan:
    progress.advance(0, "Reading the encodings")
    a, b = map(filters_of, inputs.tables)
    pairs, tables = inputs.scope.pair_count, spec.method.parameters[_TABLES.name]
    if tables is None:
        tables = _DEFAULT_TABLES * (pairs > _MAX_ALL_PAIRS)
    if not tables:
        return Plan(min(math.ceil(pairs / _PAIRS_PER_SHARD), len(a)), pairs, {"a": a, "b": b})
    masks = search.lsh_masks(b, int(tables))
    return Plan(
        math.ceil(len(masks) / _TABLES_PER_SHARD), len(a) * len(masks), {"a": a, "b": b, "masks": masks}
    )


def _compare(spec: Spec, plan: Plan, shard: int, progress: Progress) -> ShardOutput:
    """Return the keys of each row's best pairs. A shard has some of the LSH tables, or some of A's rows."""
    a, b = plan.arrays["a"], plan.arrays["b"]
    if "masks" in plan.arrays:
        masks = plan.arrays["masks"][shard :: plan.shards]
        pieces = slices(len(masks), _TABLES_AT_ONCE)
    else:
        first, last = (len(a) * each // plan.shards for each in (shard, shard + 1))
        step = max(_PAIRS_AT_ONCE // len(b), 512)
        pieces = [slice(start, min(start + step, last)) for start in range(first, last, step)]

    def search_piece(piece: slice) -> tuple[np.ndarray, int]:
        if "masks" in plan.arrays:
            nearest, compared = search.by_lsh(a, b, masks[piece])
            return nearest.keys(0, len(a)), compared
        return search.among_all(a[piece], b).keys(piece.start, len(a)), len(a[piece]) * len(b)

    found = list(in_turn(search_piece, pieces, lambda done: progress.advance(done, "Comparing encodings")))
    pairs = Pairs.from_keys(np.concatenate([keys for keys, _ in found]))
    return ShardOutput({"keys": pairs.keys, "compared": np.array([count for _, count in found])})


def _score(
    inputs: Inputs, spec: Spec, plan: Plan, parts: Iterable[ShardOutput], progress: Progress
) -> Scores:
    progress.advance(0, "Judging pairs")
    found, scope = [part.arrays for part in parts], inputs.scope
    pairs = Pairs.from_sorted_keys([part["keys"] for part in found], scope.rows)
    filters = np.concatenate([plan.arrays["a"], plan.arrays["b"]])
    similarity, dice = search.similarities(filters, pairs.left, pairs.right)
    odds = match_odds(pairs, discounted(similarity, pairs, search.bit_counts(filters)), scope)
    assigner = Assigner(pairs, scope, spec, np.ones(scope.rows, np.int64))
    score = assigner.probabilities(np.arange(len(pairs)), odds)
    kept_from = min(_MIN_KEPT, 1 if spec.level is None else spec.level)
    kept = score >= kept_from
    words = pa.array([f"{percent}% alike" for percent in range(101)])
    return Scores(
        left=pairs.left[kept],
        right=pairs.right[kept],
        score=score[kept],
        probability=(odds / (1 + odds))[kept],
        outcomes=pa.table({CLK: pa.DictionaryArray.from_arrays((100 * dice[kept]).astype(np.int8), words)}),
        histogram=None,
        kept_from=kept_from,
        level=0.5,
        comparisons=int(sum(part["compared"].sum() for part in found)),
        unique=unique_sources(spec, scope),
        calibrated=False,
    )


ENCODED = Method(
    name="encoded",
    title="Encoded files",
    help="Links two files that were encoded with the same secret. It is chosen by itself for such files.",
    parameters=(PARTNERS, _TABLES),
    advanced=True,
    probabilities=True,
    uses_metrics=False,
    columns=_columns,
    check=_check,
    plan=_plan,
    compare=_compare,
    score=_score,
)
