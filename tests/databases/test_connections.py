"""Who defines a connection, where it may lead, and what becomes of its password."""

import os
import sqlite3
from contextlib import closing

import pytest
from django.core.management import call_command

from databases.models import Connection
from databases.services import connections, guard
from linkwright.errors import InputError
from linkwright.tables.read import read_table
from tests.api.script import Script
from tests.databases.conftest import SECRET
from tests.privacy import traces
from tests.servers import PASSWORD


def test_only_an_admin_defines_one_and_only_its_teams_see_it(
    api, admin, colleague, team, signed_in, sqlite_crm
):
    assert "Only an admin" in api("POST", "connections", sqlite_crm.fields, expect=403)
    assert signed_in(colleague).post("/connections/new/?kind=sqlite", sqlite_crm.fields).status_code == 404
    made = Script(admin)("POST", "connections", sqlite_crm.fields | {"teams": ["audit"]})
    assert made["address"]["database"] == sqlite_crm.fields["database"]
    assert api("GET", "connections") == []
    assert Script(colleague)("GET", "connections") == [made | {"address": None}]
    for method in ("PUT", "DELETE"):
        Script(colleague)(method, f"connections/{made['id']}", sqlite_crm.fields, expect=403)


@pytest.fixture
def own_file(settings, tmp_path):
    """An SQLite file in the home folder, as a list's is."""
    settings.HOME = tmp_path / "home"
    (settings.HOME / "lists").mkdir(parents=True)
    with closing(sqlite3.connect(path := settings.HOME / "lists" / "list.sqlite3")) as database:
        database.execute("CREATE TABLE records (cells)")
    return path


def test_no_path_leads_to_the_servers_own_files(define, own_file, tmp_path):
    (tmp_path / "link.db").symlink_to(own_file)
    (tmp_path / "folder").symlink_to(own_file.parent)
    (tmp_path / "other").mkdir()
    paths = [own_file, tmp_path / "link.db", tmp_path / "folder/list.sqlite3", own_file.parent / "new.db"]
    for path in [*paths, f"{tmp_path}/other/../home/lists/list.sqlite3"]:
        with pytest.raises(InputError, match="own data"):
            define({"name": "Own", "kind": "sqlite", "database": str(path)})
    os.link(own_file, tmp_path / "hard.db")
    refusals = {f"{tmp_path}/hard.db": "hard links", f"file:{own_file}": "whole path"}
    for path, cause in (refusals | {f"{tmp_path}/link.db?mode=ro": "no such file"}).items():
        with pytest.raises(InputError, match=cause):
            define({"name": "Own", "kind": "sqlite", "database": path})
    assert not Connection.objects.exists()


def test_a_file_is_checked_at_each_use_and_no_query_attaches_another(define, sqlite_crm, own_file):
    connection = define(sqlite_crm.fields)
    with pytest.raises(InputError, match="too many attached"):
        read_table(guard.place_in(connection, f"/**/ ATTACH '{own_file}' AS own"))
    place = guard.place_in(connection, "records")
    os.remove(connection.database)
    os.symlink(own_file, connection.database)
    with pytest.raises(InputError, match="own data"):
        read_table(place)


def test_a_database_with_linkwrights_tables_is_refused_under_any_name(define, crm):
    crm.sql("CREATE TABLE core_auditevent (id int)")
    for host in ("127.0.0.1", "localhost", "2130706433", "127.1"):
        with pytest.raises(InputError, match="own data"):
            define(crm.fields, host=host)


@pytest.mark.parametrize("host", ["", "/tmp", "@abstract", "127.0.0.1,localhost", "127.0.0.1 dbname=x"])
def test_a_host_is_one_name(define, host, db):
    with pytest.raises(InputError, match="one name or IP address"):
        guard.place_in(Connection(host=host))


def test_a_databases_name_carries_no_options(define, postgres_crm):
    with pytest.raises(InputError, match="does not exist"):
        define(postgres_crm.fields, database=f"dbname={postgres_crm.fields['database']}")


def test_an_account_that_reaches_the_servers_files_is_refused(define, postgres_crm):
    with pytest.raises(InputError, match="superuser"):
        define(postgres_crm.fields, username="linkwright", password=PASSWORD)
    connection = define(postgres_crm.fields)
    postgres_crm.sql(f"GRANT pg_read_server_files TO {connection.username}")
    with pytest.raises(InputError, match="superuser"):
        read_table(guard.place_in(connection, "people"))


def test_the_password_is_never_shown_stored_or_dumped_in_the_clear(admin, signed_in, postgres_crm, capsys):
    script, client = Script(admin), signed_in(admin)
    wrong = postgres_crm.fields | {"password": "zqx wrong", "encryption": "prefer"}
    shown = [
        script("POST", "connections", wrong, expect=422),
        client.post("/connections/new/", wrong).content,
    ]
    assert "password authentication failed" in shown[0]
    made = script("POST", "connections", postgres_crm.fields)
    shown += [made, script("GET", "connections"), client.get(f"/connections/{made['id']}/").content]
    call_command("dumpdata", "databases", "core")
    assert "zqx" not in repr([shown, capsys.readouterr()])
    assert traces.in_database(["zqx"]) == {}


def test_the_stored_password_goes_to_no_new_place_and_needs_the_secret_key(
    admin, define, postgres_crm, settings
):
    connection = define(postgres_crm.fields)
    connection.name = "Renamed"
    connections.save(admin, connection, "", [])
    connection.host = "localhost"
    with pytest.raises(InputError, match="Enter the password"):
        connections.save(admin, connection, "", [])
    settings.SECRET_KEY = "That of the server to which a backup was restored."
    with pytest.raises(InputError, match="must be entered again"):
        connections.tables_of(connection)
    connections.save(admin, connection, SECRET, [])
    assert connections.tables_of(connection) == ["people"]
