import pytest

from linkwright.tables.read import read_table


@pytest.fixture
def saved(tmp_path):
    def save(content, name="people.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    """A file's content, or a file, as its header and then its rows."""

    def rows(content, **options):
        table = read_table(saved(content) if isinstance(content, str | bytes) else content, **options)
        return [table.columns, *(list(row.values()) for row in table.cells.to_pylist())]

    return rows
