"""Putting columns side by side under headers that don't clash."""

from collections.abc import Iterable, Mapping

import pyarrow as pa

from linkwright.tables.table import name_key


def distinct_names(names: Iterable[str], taken: Iterable[str], suffix: str) -> list[str]:
    """Return the names, with `suffix` added to each that would clash with a taken one or an earlier one."""
    used, distinct = set(map(name_key, taken)), []
    for name in names:
        while name_key(name) in used:
            name += suffix
        used.add(name_key(name))
        distinct.append(name)
    return distinct


def side_by_side(
    first: Mapping[str, pa.Array], middle: pa.Table, last: Mapping[str, pa.Array], suffix: str
) -> pa.Table:
    """Return one table of all these columns. A header of `middle` that would clash gets the `suffix`."""
    headers = distinct_names(middle.column_names, [*first, *last], suffix)
    return pa.table([*first.values(), *middle.columns, *last.values()], [*first, *headers, *last])
