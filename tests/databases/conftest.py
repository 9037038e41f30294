import pytest

from databases.models import Connection
from databases.services import connections
from tests.databases.crm import Crm, in_sqlite

SECRET = "zqx pass'word@/#%"


@pytest.fixture
def sqlite_crm(tmp_path):
    return in_sqlite(tmp_path)


@pytest.fixture
def postgres_crm(postgres):
    url = postgres.new_database()
    name = url.rpartition("/")[2]
    account = {"username": f"reader_{name}", "password": SECRET}
    crm = Crm(url, {"host": "127.0.0.1", "port": postgres.port, "database": name, **account})
    crm.sql(f"CREATE ROLE reader_{name} LOGIN PASSWORD :password", {"password": SECRET})
    crm.sql(f"GRANT ALL ON people TO reader_{name}; GRANT ALL ON SCHEMA public TO reader_{name}")
    return crm


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def crm(request):
    return request.getfixturevalue(f"{request.param}_crm")


@pytest.fixture
def define(admin):
    def saved(fields, teams=(), **changes):
        fields = fields | changes
        password = fields.pop("password", "")
        connection = Connection(**fields)
        connections.save(admin, connection, password, teams)
        return connection

    return saved
