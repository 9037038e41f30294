"""Erasure, connections and nightly refreshes with real workers, on PostgreSQL, Redis and S3."""

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from core import storage
from databases.models import Connection, DatabaseSource
from databases.services import connections, sources
from datasets.services import store
from jobs.models import Job
from jobs.services import commands
from linkwright.errors import InputError
from linkwright.spec import Spec
from lists.models import Operation
from lists.services import commands as list_commands
from privacy.models import PersonRequest
from privacy.services import requests
from tests import inside
from tests.databases.conftest import postgres_crm  # noqa: F401
from tests.privacy import traces
from tests.privacy.people import EMAIL, VALUES, people
from tests.servers import PASSWORD
from tests.stack import Stack, eventually


def admin():
    return User.objects.get_or_create(username="admin", is_superuser=True)[0]


def define(fields):
    password = fields.pop("password")
    connections.save(admin(), Connection(**fields), password, [])


def fill():
    job = commands.create(
        admin(), "Members", Spec(id_a="id"), store.add_table(admin(), people(), name="Members")
    )
    commands.run(admin(), job)
    kept = list_commands.create(admin(), "Supporters")
    sources.connect(admin(), kept, "crm", Connection.objects.get(), "people", nightly=True)


def loads():
    return Job.objects.get().is_complete and list(Operation.objects.values_list("status", "report__erased"))


def search():
    requests.search(admin(), EMAIL)


def erase():
    request = PersonRequest.objects.get()
    requests.erase(admin(), request, range(len(request.findings)))


def status():
    return PersonRequest.objects.values_list("status", "error").get()


def in_bucket():
    found = {}
    for name in inside._walk(""):
        with storage.open_file(name) as file:
            found[name] = traces.held_in(file.read(), VALUES)
    return [name for name, held in found.items() if held]


def let_night_come():
    DatabaseSource.objects.update(next_night=timezone.now())


def test_a_server_of_its_own_erases_refreshes_and_keeps_connections_out(
    tmp_path,
    postgres,
    redis,
    s3,
    postgres_crm,  # noqa: F811
):
    own = postgres.new_database()
    services = {"DATABASE_URL": own, "CELERY_BROKER_URL": redis.url(5), "LINKWRIGHT_LEASE_SECONDS": "20"}
    services["LINKWRIGHT_TIME_ZONE"] = (
        f"Etc/GMT{timezone.now().hour - 12:+}"  # It is noon, so no night comes.
    )
    with Stack(tmp_path / "team", **services, **s3.new_bucket("erasure")) as stack:
        stack.serve("--workers", "1")
        fields = postgres_crm.fields
        for host in ("127.0.0.1", "localhost", "127.1"):
            with pytest.raises(InputError, match="own data"):
                stack.call(define, fields | {"host": host, "database": own.rpartition("/")[2]})
        postgres_crm.sql(f"GRANT pg_read_all_stats TO {fields['username']}")
        with pytest.raises(InputError, match="can watch"):
            stack.call(define, fields)
        postgres_crm.sql(f"REVOKE pg_read_all_stats FROM {fields['username']}")
        stack.call(define, fields)
        stack.call(fill)
        eventually(lambda: stack.call(loads) == [("done", 0)])
        assert stack.call(in_bucket)

        stack.call(search)
        eventually(lambda: stack.call(status) == ("found", ""))
        stack.call(erase)
        eventually(lambda: stack.call(status) == ("erased", ""))
        assert stack.call(in_bucket) == []

        stack.call(let_night_come)
        eventually(lambda: stack.call(loads) == [("done", 3), ("done", 0)])
        assert stack.run("backup", tmp_path / "backup.tar").returncode == 0
        secrets = [*VALUES, "zqx pass", PASSWORD]
        assert traces.held_in((tmp_path / "backup.tar").read_bytes(), secrets) == []
        assert traces.in_folder(stack.folder, secrets) == {}
