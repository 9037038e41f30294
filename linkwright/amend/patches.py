"""The lines of a stored result's tables that change when some of its rows are finalised again.

No stored line moves. An entity keeps the number of its first row's stored entity if that is free, and
otherwise goes after the last. So a number that was read from any stored table still names the right rows.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from linkwright.results.entity_tables import EDITED
from linkwright.results.result import Result
from linkwright.sources.decisions import Decision

Line = dict[str, Any]
Undecided = dict[int, dict[str, list[str]]]  # By line and column, the values on offer.


class Stored(Protocol):
    @property
    def summary(self) -> Mapping[str, Any]: ...

    def column(self, table: str, name: str) -> np.ndarray: ...

    def column_names(self, table: str) -> list[str]: ...


@dataclass
class Patch:
    count: int  # The table's lines: the stored ones, then the new ones.
    lines: dict[int, Line] = field(default_factory=dict)  # New values, for some or all of a line's columns.
    gone: set[int] = field(default_factory=set)  # Lines that no longer belong in the table.
    # For lines of `merged`: the columns whose value is still to be chosen.
    undecided: Undecided = field(default_factory=dict)

    def append(self, line: Line) -> int:
        self.lines[self.count] = line
        self.count += 1
        return self.count - 1


@dataclass(frozen=True)
class Redone:
    """The result for a few of a job's rows."""

    result: Result
    rows: np.ndarray  # The job's number for each of its rows.
    touched: np.ndarray  # Those of `rows` that are not there only for context.

    @cached_property
    def members(self) -> dict[int, Line]:
        """The touched entities' lines of `members`, with their rows as the whole job numbers them."""
        touched, found = set(self.touched.tolist()), {}
        for line in self.result.table("members").to_pylist():
            line["rows"] = self.rows[line["rows"]].tolist()
            if line["rows"][0] in touched:
                found[line["entity"]] = line
        return found

    def pairs(self, table: str) -> dict[tuple[int, int], Line]:
        found = {}
        for line in self.result.table(table).to_pylist():
            left, right = self.rows[[line["#left"], line["#right"]]].tolist()
            found[left, right] = line | {"#left": left, "#right": right}
        return found

    def has_entities(self, entity: np.ndarray) -> bool:
        """Return whether the touched rows are grouped as in `entity`, which covers the whole job."""
        stored = [set(entity[line["rows"]].tolist()) for line in self.members.values()]
        return all(len(each) == 1 for each in stored) and len(set().union(*stored)) == len(stored)


def patches(
    stored: Stored,
    entity: np.ndarray,
    before: Redone,
    after: Redone,
    added: Collection[Decision],
    withdrawn: Sequence[int],
) -> dict[str, Patch]:
    """Return a patch for each table that pages show. `entity` has each row's stored entity."""
    counts = stored.summary["tables"]
    members, numbers = _members(Patch(counts["members"]), entity, after)
    number_of_row = {row: numbers[own] for own, line in after.members.items() for row in line["rows"]}
    entities = Patch(counts["entities"])
    for row, number in number_of_row.items():
        entities.lines[row] = {"entity_id": members.lines[number]["entity_id"], "#entity": number}

    # An entity with the same rows as before has the same merged row. Its id can change, if it has a copy.
    ids = {number: {"entity_id": line["entity_id"]} for number, line in members.lines.items()}
    unchanged = {tuple(line["rows"]) for line in before.members.values()}
    regrouped = {
        own: numbers[own] for own, line in after.members.items() if tuple(line["rows"]) not in unchanged
    }
    merged, sources, undecided = _merged_rows(after.result, regrouped, stored.column_names("merged"))
    lost = np.isin(stored.column("lost", "#entity"), [*regrouped.values(), *members.gone])

    decisions = Patch(counts["decisions"], gone=set(withdrawn))
    for decision, line in zip(
        after.result.inputs.reviews.decisions, after.result.table("decisions").to_pylist(), strict=True
    ):
        if decision in added:
            decisions.append(line | {side: int(after.rows[line[side]]) for side in ("#a", "#b")})
    return {
        "entities": entities,
        "members": members,
        "merged": Patch(members.count, ids | merged, members.gone, undecided),
        "sources": Patch(members.count, ids | sources, members.gone),
        "lost": Patch(counts["lost"], gone=set(np.flatnonzero(lost).tolist())),
        "links": _pairs(stored, "links", after, number_of_row),
        **{
            name: _pairs(stored, name, after, number_of_row)
            for name in ("queue", "questions")
            if name in counts
        },
        "decisions": decisions,
    }


def _members(patch: Patch, entity: np.ndarray, after: Redone) -> tuple[Patch, dict[int, int]]:
    """Return the patch of `members`, and the line that each of the redone entities takes."""
    numbers = {}
    for own, line in after.members.items():
        number = int(entity[line["rows"][0]])
        numbers[own] = patch.append(line) if number in patch.lines else number
        patch.lines[numbers[own]] = line | {"entity": numbers[own]}
    patch.gone = set(entity[after.touched].tolist()) - patch.lines.keys()
    return patch, numbers


def _merged_rows(
    result: Result, numbers: dict[int, int], columns: list[str]
) -> tuple[dict[int, Line], dict[int, Line], Undecided]:
    """Return these entities' lines of `merged` and of `sources`, and their undecided cells.

    Which of two spellings survives can depend on the whole list. So a cell whose rows disagree is left
    undecided, and is never given a value that the full result might not have. So is any of the stored
    `columns` that these rows alone don't give, such as the mark of a suppression list.
    """
    if not numbers:
        return {}, {}, {}
    merged, sources = (
        dict(zip(numbers.values(), result.table(name).take(list(numbers)).to_pylist(), strict=True))
        for name in ("merged", "sources")
    )
    address = {column.name: column.address for column in result.merged_columns if column.address}
    undecided: Undecided = {
        number: {name: [] for name in columns if name not in line} for number, line in merged.items()
    }
    for lost in result.table("lost").to_pylist():
        number = numbers.get(lost["#entity"])
        if number is not None and sources[number][lost["column"]] != EDITED:
            column = lost["column"]
            # The parts of an address come from one row.
            for name in [column, *(part for part in address if address[part] == address.get(column))]:
                undecided[number].setdefault(name, [merged[number][name]])
            undecided[number][column].append(lost["lost"])
    for number, names in undecided.items():
        for name, values in names.items():
            names[name] = sorted(set(values) - {""})
            merged[number][name] = sources[number][name] = ""
    return merged, sources, undecided


def _pairs(stored: Stored, table: str, after: Redone, number_of_row: dict[int, int]) -> Patch:
    patch = Patch(stored.summary["tables"][table])
    left, right = (stored.column(table, side) for side in ("#left", "#right"))
    lines = np.flatnonzero(np.isin(left, after.touched) & np.isin(right, after.touched)).tolist()
    listed = {(int(left[line]), int(right[line])): line for line in lines}
    for pair, line in after.pairs(table).items():
        line["#entity"] = number_of_row[pair[0]]
        if pair in listed:
            patch.lines[listed.pop(pair)] = line
        else:
            patch.append(line)
    patch.gone = set(listed.values())
    return patch
