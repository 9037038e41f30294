"""How large an input may be. docs/reference/files.md states the same figures."""

from linkwright.errors import InputError

MAX_FILE_BYTES = 10 * 10**9  # About 100 million rows of people.
MAX_PARSED_WHOLE_BYTES = 200 * 10**6  # A JSON document takes about ten times its size in memory.
MAX_WORKBOOK_BYTES = 2 * 10**9  # Unpacked. A full sheet of 1,048,576 rows and 20 columns is about half this.
MAX_HEADER_ROW = 10_000
MAX_COLUMNS = 1_000
MAX_CELL_CHARACTERS = 100_000  # Three times what a spreadsheet's cell holds.
MAX_ROW_BYTES = 4 * 10**6
_MIN_ALLOWANCE = 256 * 2**20  # What any file may expand to, however small it is.


def parser_allowance(size: int) -> int:
    """The memory for parsing a workbook or statistics file. Real ones unpack to 5 to 30 times their size."""
    return min(_MIN_ALLOWANCE + 100 * size, 2 * MAX_WORKBOOK_BYTES)


def unpacking_allowance(size: int) -> int:
    """The bytes that an archive may unpack to. Real tables shrink by 3 to 30 times."""
    return min(_MIN_ALLOWANCE + 100 * size, MAX_FILE_BYTES)


def parquet_allowance(size: int) -> int:
    """The bytes of cells that a Parquet file may hold. A column of few values takes almost no room in it."""
    return min(_MIN_ALLOWANCE + 1000 * size, 2 * MAX_FILE_BYTES)


def check_parsed_whole(name: str, size: int, what: str, cure: str) -> None:
    if size > MAX_PARSED_WHOLE_BYTES:
        limit = MAX_PARSED_WHOLE_BYTES // 10**6
        raise InputError(f"{name} is {what} larger than the limit of {limit} MB. {cure}")


def check_columns(name: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"{name} has {count:,} columns, and the limit is {MAX_COLUMNS:,}. Remove those you don't need."
        )


def long_cell(place: str, column: str) -> InputError:
    return InputError(
        f"{place}: the cell in column {column!r} is longer than the limit of {MAX_CELL_CHARACTERS:,} "
        "characters. Shorten it, or remove the column."
    )


def long_row(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line:,}: the row is longer than the limit of {MAX_ROW_BYTES // 10**6} MB. "
        "Check that the file is a table with one row to a line."
    )
