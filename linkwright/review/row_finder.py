"""Finding the row that a decision names: by its content, or by its id where the user gave ids."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.sources.decisions import RowName, key_text
from linkwright.sources.fingerprints import fingerprints, hash_cells
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.tables.table import name_key
from linkwright.update.returning_rows import lasting_ids


class RowFinder:
    def __init__(self, inputs: Inputs, spec: Spec, names: list[RowName]) -> None:
        self._inputs, self._spec = inputs, spec
        scope, update = inputs.scope, spec.kind == "update"
        wanted = np.array([int(name.key[1:], 16) for name in names], np.uint64)
        self._by_key: dict[str, list[int]] = defaultdict(list)
        self._by_key_and_id: dict[tuple[str, str, str], int] = {}
        for keys in _keys_with_and_without_ids(inputs, spec):
            named = np.flatnonzero(np.isin(keys, wanted))
            for row_id, row in sorted(zip(inputs.ids.take(named).to_pylist(), named.tolist(), strict=True)):
                self._by_key_and_id[key_text(keys[row]), scope.names[scope.source[row]], row_id] = row
                # A master row with the same content and another id is an entity, which `masters` finds.
                if not update or scope.source[row] > 0:
                    self._by_key[key_text(keys[row])].append(row)
        # In an update, the master row of each entity that a name gives.
        self.masters = self._rows_with_ids([name.entity for name in names], 0) if update else {}
        inexact = {name for name in names if self._exactly(name) is None}
        self._followed = self._follow_ids(inexact) if inexact and self._ids_still_hold(set(names)) else {}

    def rows(self, one: RowName, other: RowName) -> tuple[int | None, int | None]:
        """Return two different rows: by id if the ids still hold, or else by content."""
        first, second = (self._followed.get(name, self._exactly(name)) for name in (one, other))
        if first is not None and first == second:
            second = None
        if first is None:
            first = next((row for row in self._by_key[one.key] if row != second), None)
        if second is None:
            second = next((row for row in self._by_key[other.key] if row != first), None)
        return first, second

    def _exactly(self, name: RowName) -> int | None:
        sources = (name.source, *self._inputs.scope.names)
        found = (self._by_key_and_id.get((name.key, source, name.id)) for source in sources)
        return next((row for row in found if row is not None), None)

    def _ids_still_hold(self, names: set[RowName]) -> bool:
        """Return False if the rows were numbered afresh, which shows as known content under other ids."""
        kept = [self._exactly(name) is not None for name in names if self._by_key[name.key]]
        return all(kept) or 2 * sum(kept) > len(kept)

    def _follow_ids(self, names: set[RowName]) -> dict[RowName, int]:
        """Return the row with each name's id. A row's number is no id, as it says nothing about the row."""
        spec, ids = self._spec, [name.id for name in names]
        by_source: dict[str, dict[str, int]] = defaultdict(dict)
        for source, source_name in enumerate(self._inputs.scope.names):
            if spec.id_of(source):
                by_source[source_name] = self._rows_with_ids(ids, source)
        if spec.kind != "update":
            return {
                name: by_source[name.source][name.id] for name in names if name.id in by_source[name.source]
            }

        # Whichever file a row came in before, it returns in the new one.
        matches = lasting_ids(self._inputs, spec)
        holder_of = dict(zip(matches.new.tolist(), matches.master.tolist(), strict=True)) if matches else {}
        followed = {}
        for name in names:
            row = by_source["b"].get(name.id) if matches else None
            own_master = self.masters.get(name.entity)
            # If the master list has that id in another entity, the name's id is from another numbering.
            if row is not None and own_master in (None, holder_of.get(row, own_master)):
                followed[name] = row
            elif name.source == "a" and name.id in by_source["a"]:
                followed[name] = by_source["a"][name.id]
        return followed

    def _rows_with_ids(self, ids: list[str], source: int) -> dict[str, int]:
        rows = self._inputs.scope.rows_of(source)
        places = pc.index_in(pa.array(ids, self._inputs.ids.type), self._inputs.ids[rows]).to_pylist()
        return {
            each: rows.start + place for each, place in zip(ids, places, strict=True) if place is not None
        }


def _keys_with_and_without_ids(inputs: Inputs, spec: Spec) -> list[np.ndarray]:
    """Return each row's fingerprint, and the one that it would have if its id were an ordinary cell."""
    keys = fingerprints(inputs, spec)
    id_columns = [spec.id_of(source) for source in range(len(inputs.tables))]
    if not any(id_columns):
        return [keys]
    of_ids = [
        hash_cells(table.column(name), name_key(name)) if name else np.zeros(len(table), np.uint64)
        for table, name in zip(inputs.tables, id_columns, strict=True)
    ]
    return [keys, keys + np.concatenate(of_ids)]
