"""Someone else's database, for connections to reach."""

import sqlalchemy as sa

from databases.models import Connection
from linkwright.tables.database_urls import DatabaseTable
from tests.privacy.people import COLUMNS, people


class Crm:
    """Someone else's database, with a table of people, and the fields of a connection to it."""

    def __init__(self, url, fields):
        self.engine = sa.create_engine(DatabaseTable.parse(url).url, poolclass=sa.NullPool)
        self.fields = {"name": "CRM", **fields}
        self.sql(f"CREATE TABLE people (id text PRIMARY KEY, {' text, '.join(COLUMNS[1:])} text)")
        self.sql(f"INSERT INTO people VALUES (:{', :'.join(COLUMNS)})", people().to_pylist())

    def sql(self, statement, *parameters):
        with self.engine.begin() as connection:
            result = connection.execute(sa.text(statement), *parameters)
            return [tuple(row) for row in result] if result.returns_rows else None


def in_sqlite(folder):
    return Crm(f"sqlite:///{folder}/crm.db", {"kind": "sqlite", "database": f"{folder}/crm.db"})


def connected(user, kept, folder):
    """A connection for admins, to which the list's source crm has been connected."""
    connection = Connection.objects.create(
        **in_sqlite(folder).fields | {"name": "Office"}, allows_writing=True
    )
    kept.database_sources.create(source="crm", connection=connection, selection="people", user=user)
    return connection
