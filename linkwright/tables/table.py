"""A dataset in memory."""

from dataclasses import dataclass

import pyarrow as pa

from linkwright.errors import InputError


def name_key(name: str) -> str:
    """Column names that differ only in case, spaces, hyphens or underscores mean the same column."""
    return "".join(name.casefold().replace("_", " ").replace("-", " ").split())


@dataclass(frozen=True)
class Table:
    name: str  # The file's name, for messages.
    cells: pa.Table  # Every column is `large_string` with no nulls: an empty cell is "".
    notes: tuple[str, ...] = ()  # What reading the file skipped, renamed or assumed, for the user to see.

    def __len__(self) -> int:
        return self.cells.num_rows

    @property
    def columns(self) -> list[str]:
        return self.cells.column_names

    def find(self, name: str) -> str | None:
        """This table's spelling of a column's name."""
        if name in self.columns:
            return name
        return next((column for column in self.columns if name_key(column) == name_key(name)), None)

    def spelling(self, name: str) -> str:
        """Like `find`, but a name that the table lacks is refused."""
        found = self.find(name)
        if found is None:
            raise InputError(
                f"{self.name} has no column {name!r}. Its columns are: {', '.join(self.columns)}."
            )
        return found

    def column(self, name: str) -> pa.ChunkedArray:
        return self.cells[self.spelling(name)]

    def columns_except(self, *names: str | None) -> list[str]:
        unwanted = {self.find(name) for name in names if name}
        return [name for name in self.columns if name not in unwanted]
