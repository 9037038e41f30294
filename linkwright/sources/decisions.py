"""Reviewers' decisions. They name rows by content and id, so they outlive the job that made them."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AfterValidator, Field

from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.scope import SOURCE_NAMES, Scope
from linkwright.errors import InputError
from linkwright.sources.ids import AMBIGUITY, AMBIGUOUS, ANY_SOURCE, find_rows, named_sources
from linkwright.spec import Frozen, SourceName
from linkwright.tables.cells import TEXT, blanks, is_filled
from linkwright.tables.table import Table

MAX_NOTE = 500  # Characters.
# Why two groups are asked about, unless their entity is suspect. Only the first are not one entity now.
APART, WEAK_LINK = "not linked", "weak link"
Verdict = Literal["same", "different", "unsure"]
# Why the pair was shown. Only answers to the random sample enter the estimate of accuracy.
Reason = Literal["doubt", "sample", "chosen"]
Key = Annotated[str, Field(pattern="^k[0-9a-f]{16}$")]
Moment = Annotated[datetime, AfterValidator(lambda at: at.replace(tzinfo=at.tzinfo or UTC).astimezone(UTC))]


class RowName(Frozen):
    """How a decision finds its row again."""

    key: Key  # The fingerprint of the row's content.
    source: SourceName  # With `id`, tells rows of identical content apart.
    id: str
    # The entity that the row ended in, which stands for it once the merged list is an update's master.
    # Only a result fills this in: when the decision is made, the row's entity may be just what is wrong.
    entity: str = ""


class Decision(Frozen):
    """One answer about two rows. Of several about one pair, the latest holds."""

    a: RowName
    b: RowName
    verdict: Verdict
    by: str = ""
    at: Moment = Field(default_factory=lambda: datetime.now(UTC))
    reason: Reason = "chosen"
    note: str = Field(default="", max_length=MAX_NOTE)  # Why, in the reviewer's words.

    @property
    def is_label(self) -> bool:
        """Whether a model may learn from it. One that knew the sample's answers would pass any check."""
        return self.verdict != "unsure" and self.reason != "sample"


@dataclass(frozen=True)
class Reviews:
    """Decisions, oldest first, and the pairs of one job's rows that they are about."""

    decisions: tuple[Decision, ...]
    rows: np.ndarray  # For each decision, the job's rows that stand for its two sides. -1: none does.
    pairs: Pairs  # Every pair with a decision that holds, "unsure" included.
    holding: np.ndarray  # For each of `pairs`, that decision's position.
    warnings: tuple[str, ...] = ()

    def having(self, verdict: Verdict) -> Pairs:
        return self.pairs[np.array([self.decisions[n].verdict == verdict for n in self.holding], bool)]

    def labels(self, verdict: Verdict) -> Pairs:
        """Return those of `having` that a model may learn from."""
        holding = [self.decisions[n] for n in self.holding]
        return self.pairs[np.array([each.verdict == verdict and each.is_label for each in holding], bool)]


NO_REVIEWS = Reviews((), np.empty((0, 2), np.int32), NO_PAIRS, np.empty(0, np.int32))

_ROW_FIELDS = [(side, field) for field in ("id", "source", "entity", "key") for side in "ab"]
_ANSWER_FIELDS = {"verdict": "verdict", "reviewed_by": "by", "reviewed_at": "at", "reason": "reason"}


def key_text(key: int) -> str:
    """Write a fingerprint as text. The letter keeps a spreadsheet from reading it as a number."""
    return f"k{key:016x}"


def split(part: Sequence[RowName], rest: Sequence[RowName], by: str) -> list[Decision]:
    """Return the decisions that keep `part` of an entity together, and away from the `rest`."""
    together = [Decision(a=part[0], b=row, verdict="same", by=by) for row in part[1:]]
    return together + [Decision(a=part[0], b=row, verdict="different", by=by) for row in rest]


def join(one: Sequence[RowName], other: Sequence[RowName], by: str) -> list[Decision]:
    """Return the decisions that make one entity of all the rows of two."""
    return [Decision(a=one[0], b=row, verdict="same", by=by) for row in [*other, *one[1:]]]


def about_groups(
    answer: Decision, one: Sequence[RowName], other: Sequence[RowName], asked: str
) -> list[Decision]:
    """Return the decisions that extend an answer about two rows to the other rows of their two groups.

    One pair is enough to keep apart two groups that are apart already. The answer itself comes last.
    """
    made = []
    if answer.verdict == "same":
        made = join([answer.a, *one], other, answer.by)
    elif answer.verdict == "different" and asked != APART:
        made = split([answer.a, *one], other, answer.by) + join([answer.b], other, answer.by)
    return [*(each.replace(at=answer.at, reason=answer.reason) for each in made), answer]


def names_text(names: Sequence[RowName]) -> str:
    """Write rows' names for one cell of a sheet of questions."""
    fields = [[name.source, name.id, name.key] for name in names]
    return json.dumps(fields, ensure_ascii=False) if names else ""


def _names_from(written: str) -> list[RowName]:
    try:
        return [RowName(source=source, id=id, key=key) for source, id, key in json.loads(written or "[]")]
    except (ValueError, TypeError):
        raise InputError("the cells others_a and others_b must be left as they were.") from None


def decisions_table(decisions: Iterable[Decision]) -> pa.Table:
    """Return the decisions for export, with ids and fingerprints and none of the rows' values."""
    dumped = [decision.model_dump(mode="json") for decision in decisions]
    columns = {f"{field}_{side}": [d[side][field] for d in dumped] for side, field in _ROW_FIELDS}
    columns |= {name: [d[field] for d in dumped] for name, field in _ANSWER_FIELDS.items()}
    if any(d["note"] for d in dumped):
        columns["note"] = [d["note"] for d in dumped]
    return pa.table({name: pa.array(cells, TEXT) for name, cells in columns.items()})


def read_decisions(table: Table, rows: Callable[[], pa.Table] | None = None) -> list[Decision]:
    """Read exported decisions, a filled-in review sheet, or a file of `id_a`, `id_b` and `verdict`.

    Only the last needs `rows`, which gives each of the job's rows with its `source`, `id` and `#key`.
    Lines with no verdict are passed over.
    """
    if not all(map(table.find, ("id_a", "id_b", "verdict"))):
        raise InputError(
            f"{table.name} is not a file of decisions. It needs the columns id_a, id_b and verdict."
        )
    if rows and not (table.find("key_a") and table.find("key_b")):
        table = _with_keys(table, rows())
    row_fields = [
        (side, field) for side, field in _ROW_FIELDS if field != "entity" or table.find(f"entity_{side}")
    ]
    answer_fields = _ANSWER_FIELDS | ({"note": "note"} if table.find("note") else {})
    names = [f"{field}_{side}" for side, field in row_fields] + list(answer_fields)
    of_groups = ["others_a", "others_b", "asked"]
    names += of_groups if all(map(table.find, of_groups)) else []
    decisions = []
    for number, row in enumerate(pa.table({name: table.column(name) for name in names}).to_pylist(), 1):
        fields = {field: row[name].strip() for name, field in answer_fields.items() if row[name].strip()}
        if "verdict" not in fields:
            continue
        fields["verdict"], fields["note"] = fields["verdict"].lower(), fields.get("note", "")[:MAX_NOTE]
        for side, field in row_fields:
            fields.setdefault(side, {})[field] = row[f"{field}_{side}"]
        try:
            others = [_names_from(row.get(f"others_{side}", "")) for side in "ab"]
            decisions += about_groups(Decision.parse(fields), others[0], others[1], row.get("asked", APART))
        except InputError as error:
            raise InputError(f"{table.name}, row {number}: {error}") from None
    return decisions


def _with_keys(table: Table, rows: pa.Table) -> Table:
    """Return a file of ids and verdicts with the columns of exported decisions.

    Of two files, `id_a` is looked up in A and `id_b` in B, unless source columns say otherwise.
    """
    sizes = tuple(pc.value_counts(rows["source"]).field("counts").to_pylist())
    scope, ids = Scope(sizes, (True,) * len(sizes)), rows["id"].combine_chunks()
    verdicts = pc.utf8_trim_whitespace(table.column("verdict"))
    is_answered = is_filled(verdicts)
    columns = dict.fromkeys([*_ANSWER_FIELDS, "note"], blanks(len(table))) | {"verdict": verdicts}
    columns |= {name: table.column(name) for name in ("reviewed_by", "note") if table.find(name)}
    found = {}
    for side, usual in (("a", 0), ("b", len(sizes) - 1)):
        wanted = table.column(f"id_{side}").combine_chunks()
        named = named_sources(table, f"source_{side}", scope)
        found[side] = find_rows(ids, scope, wanted, named, [usual])
        is_missing = is_answered & (found[side] < 0)
        if is_missing.any():
            line = int(np.argmax(is_missing))
            place, row_id = f"{table.name}, row {line + 1}", wanted[line].as_py().strip()[:60]
            if found[side][line] == AMBIGUOUS:
                raise InputError(f"{place}: {row_id!r} {AMBIGUITY}")
            source = usual if named[line] == ANY_SOURCE and len(sizes) == 2 else named[line]
            where = "" if source == ANY_SOURCE or len(sizes) == 1 else f" of {SOURCE_NAMES[source].upper()}"
            raise InputError(f"{place}: no row{where} has the id {row_id!r}.")
        own = rows.take(np.maximum(found[side], 0))  # Lines with no verdict are never read.
        keys = pa.array(map(key_text, own["#key"].to_pylist()), TEXT)
        columns |= {f"id_{side}": own["id"], f"source_{side}": own["source"], f"key_{side}": keys}
    is_one_row = is_answered & (found["a"] == found["b"])
    if is_one_row.any():
        raise InputError(f"{table.name}, row {np.argmax(is_one_row) + 1}: id_a and id_b are the same row.")
    return Table(table.name, pa.table(columns))
