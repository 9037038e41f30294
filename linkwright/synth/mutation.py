"""Spoiled copies of a table's rows, after the mutator in Larsen's thesis Record Linkage (2013)."""

import random
import re
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
import pyarrow as pa

from linkwright.errors import InputError
from linkwright.progress import SILENT, Progress
from linkwright.synth.labelled_tables import Labelled, TwoFiles
from linkwright.tables.cells import TEXT
from linkwright.tables.table import Table
from linkwright.text.names import nicknames as nickname_lists

MAX_COPIES = 2_000_000
MAX_MUTATIONS = 20_000_000  # In all copies together: about a minute's work.


@dataclass(frozen=True)
class Group:
    rows: int
    mutations: int
    copies: int

    @classmethod
    def parse(cls, written: str) -> "Group":
        found = re.fullmatch(r"(\d{1,12}):(\d{1,12}):(\d{1,12})", "".join(written.split()))
        if not found or not int(found[1]) or not int(found[3]):
            raise InputError(
                f"{written!r} is not a group. Write rows:mutations:copies, such as 100:3:2, "
                "with at least one row and one copy."
            )
        return cls(*map(int, found.groups()))


def mutated(
    source: Labelled,
    groups: Sequence[Group | str],
    seed: int = 0,
    *,
    exclude: Sequence[str] = (),
    letters_only: bool = False,
    nicknames: bool = False,
    progress: Progress = SILENT,
) -> TwoFiles:
    """Return the source as A, and as B only the copies, shuffled, with ids that A doesn't use.

    Each group picks rows that no earlier group picked. Columns in `exclude` are copied unchanged.
    """
    wanted = [Group.parse(group) if isinstance(group, str) else group for group in groups]
    table, id_column = source.table, source.id_column
    mutable = table.columns_except(id_column, *map(table.spelling, exclude))
    check_groups(wanted, table.name, len(table), mutable)
    rng = random.Random(seed)
    picked = iter(rng.sample(range(len(table)), sum(group.rows for group in wanted)))
    plan = [(row, g.mutations) for g in wanted for row in islice(picked, g.rows) for _ in range(g.copies)]
    rng.shuffle(plan)
    originals = np.array([row for row, _ in plan], np.int32)
    copies = table.cells.take(originals)
    rows = [list(row) for row in zip(*(copies[name].to_pylist() for name in mutable), strict=True)]
    mutator = _Mutator(rng, letters_only, nicknames)
    for index, (row, (_, mutations)) in enumerate(zip(rows, plan, strict=True)):
        if index % 5_000 == 0:
            progress.advance(index / len(rows), "Making copies")
        mutator.spoil(row, mutations)
    changed = dict(zip(mutable, zip(*rows, strict=True), strict=True))
    changed[table.find(id_column) or id_column] = _fresh_ids(source.ids, len(rows))
    cells = {
        name: pa.array(changed[name], TEXT) if name in changed else copies[name] for name in table.columns
    }
    spoiled = Table(f"Copies of {table.name}", pa.table(cells))
    return TwoFiles(source, Labelled(spoiled, source.entities[originals], id_column))


def check_groups(groups: list[Group], name: str, available: int, mutable: list[str]) -> None:
    """Refuse what can't be made from a table with this name, this many rows and these columns to mutate."""
    if not groups:
        raise InputError("Give at least one group of rows:mutations:copies, such as 100:3:2.")
    if not mutable:
        raise InputError(f"{name} has no column left to mutate.")
    if (rows := sum(group.rows for group in groups)) > available:
        raise InputError(f"The groups pick {rows:,} rows, but {name} has only {available:,}.")
    if (copies := sum(group.rows * group.copies for group in groups)) > MAX_COPIES:
        raise InputError(f"The groups make {copies:,} copies, and the limit is {MAX_COPIES:,}.")
    if (mutations := sum(group.rows * group.copies * group.mutations for group in groups)) > MAX_MUTATIONS:
        raise InputError(f"The groups make {mutations:,} mutations, and the limit is {MAX_MUTATIONS:,}.")


def _fresh_ids(used: pa.ChunkedArray, wanted: int) -> tuple[str, ...]:
    taken = {written.strip().lower() for written in used.to_pylist()}
    return tuple(islice((name for number in count(1) if (name := f"m{number}") not in taken), wanted))


class _Mutator:
    """The kinds of mutation. Each takes a filled cell, and returns it unchanged if it can't apply."""

    def __init__(self, rng: random.Random, letters_only: bool, nicknames: bool) -> None:
        self._rng = rng
        self._characters = string.ascii_letters + ("" if letters_only else string.digits + " .!?")
        # The thesis's odds, in fifteenths. A nickname is as likely as any one kind of typo.
        self._kinds: list[Callable[[str], str]] = [
            *[self._insert, self._delete, self._replace, self._move_character] * 3,
            *[self._move_word] * 2,
            lambda cell: "",
        ]
        if nicknames:
            self._kinds += [self._nickname] * 3

    def spoil(self, row: list[str], mutations: int) -> None:
        filled = [index for index, cell in enumerate(row) if cell]
        while mutations and filled:
            index = self._rng.choice(filled)
            cell = self._rng.choice(self._kinds)(row[index])
            if cell != row[index]:
                row[index], mutations = cell, mutations - 1
                if not cell:
                    filled.remove(index)

    def _insert(self, cell: str) -> str:
        at = self._rng.randrange(len(cell) + 1)
        return cell[:at] + self._rng.choice(self._characters) + cell[at:]

    def _delete(self, cell: str) -> str:
        at = self._rng.randrange(len(cell))
        return cell[:at] + cell[at + 1 :]

    def _replace(self, cell: str) -> str:
        at = self._rng.randrange(len(cell))
        return cell[:at] + self._rng.choice(self._characters) + cell[at + 1 :]

    def _moved(self, parts: list[str]) -> list[str]:
        part = parts.pop(self._rng.randrange(len(parts)))
        parts.insert(self._rng.randrange(len(parts) + 1), part)
        return parts

    def _move_character(self, cell: str) -> str:
        return "".join(self._moved(list(cell)))

    def _move_word(self, cell: str) -> str:
        words = cell.split()
        moved = self._moved(words.copy()) if words else words
        return cell if moved == words else " ".join(moved)

    def _nickname(self, cell: str) -> str:
        words = cell.split(" ")
        known = [index for index, word in enumerate(words) if word.lower() in nickname_lists()]
        if known:
            at = self._rng.choice(known)
            word = words[at]
            short = self._rng.choice(nickname_lists()[word.lower()])
            words[at] = short.upper() if word.isupper() else short.title() if word[0].isupper() else short
        return " ".join(words)
