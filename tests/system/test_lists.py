"""Lists on a real server, on the embedded stack and on PostgreSQL, Redis and S3."""

import signal
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from django.conf import settings
from django.db import connection

import linkwright
from linkwright.synth.people import generate
from linkwright.tables.write import csv_chunks
from tests import inside
from tests.lists.charity import crosswalk
from tests.lists.supporters import STRANGER
from tests.stack import Stack, eventually
from tests.system.watching import QUICK_LEASES, frozen_when, send, wait_for_workers

PEOPLE = generate(12_000, seed=8).table.cells
FIRST = 400


@pytest.fixture(scope="module", params=["embedded", "team"])
def stack(request, tmp_path_factory):
    services = {}
    if request.param == "team":
        postgres, redis, s3 = map(request.getfixturevalue, ("postgres", "redis", "s3"))
        services = {"DATABASE_URL": postgres.new_database(), "CELERY_BROKER_URL": redis.url()}
        services |= s3.new_bucket("lists")
    with Stack(tmp_path_factory.mktemp(request.param), **QUICK_LEASES, **services) as running:
        running.serve()
        running.token = running.call(inside.token)
        yield running


def ask(stack, method, path, **options):
    with requests.Session() as session:
        session.trust_env = False
        headers = {"Authorization": f"Bearer {stack.token}"}
        answer = session.request(method, f"{stack.url}/api/{path}", headers=headers, timeout=280, **options)
    assert answer.ok, answer.text + stack.server.output
    is_json = answer.content and "json" in answer.headers["Content-Type"]
    return answer.json() if is_json else answer.content


def load(stack, at, cells, wait=250):
    file = ("people.csv", b"".join(csv_chunks(cells)))
    body = {"dataset": ask(stack, "POST", "datasets?wait=250", files={"file": file})["id"], "id": "id"}
    return ask(stack, "POST", f"{at}/sources/crm/load?wait={wait}", json=body)


@pytest.fixture
def at(stack):
    address = f"lists/{ask(stack, 'POST', 'lists', json={'name': 'People'})['id']}"
    assert load(stack, address, PEOPLE[:FIRST])["status"] == "done"
    return address


def test_twenty_writers_who_put_one_new_person_at_once_make_one_entity(stack, at):
    before = ask(stack, "GET", at)

    def put(number):
        return ask(stack, "PUT", f"{at}/sources/crm/records/new-{number % 15}", json=STRANGER)["entity_id"]

    with ThreadPoolExecutor(20) as pool:
        [entity] = set(pool.map(put, range(20)))
    after = ask(stack, "GET", at)
    assert (after["records"], after["entities"]) == (before["records"] + 15, before["entities"] + 1)
    assert len(ask(stack, "GET", f"{at}/entities/{entity}")["records"]) == 15


def test_a_list_holds_what_the_same_changes_make_in_a_folder(stack, at, tmp_path):
    later, gone = PEOPLE[10 : FIRST + 30], PEOPLE["id"][20].as_py()
    assert load(stack, at, later)["status"] == "done"
    ask(stack, "PUT", f"{at}/sources/web/records/new", json=STRANGER)
    ask(stack, "DELETE", f"{at}/sources/crm/records/{gone}")
    with linkwright.open_list(tmp_path) as kept:
        for cells in (PEOPLE[:FIRST], later):
            kept.load("crm", cells, id="id")
        kept.put("web", "new", STRANGER)
        kept.delete("crm", gone)
        for name in ("entities", "merged"):
            assert ask(stack, "GET", f"{at}/files/{name}.csv") == b"".join(csv_chunks(kept.table(name)))


def progress_of(pk):
    return max((task["done"] for task in inside.tasks(pk, state="running")), default=0)


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_load_whose_worker_is_lost_is_never_seen_in_part_and_is_stored_once(stack, at, fate):
    pk, workers = at.removeprefix("lists/"), wait_for_workers(stack)
    known = PEOPLE[:1].drop_columns("id").to_pylist()[0]
    entity = ask(stack, "POST", f"{at}/match", json=known)[0]["entity_id"]
    operation = load(stack, at, PEOPLE, wait=0)
    frozen_when(stack, workers, pk, lambda: stack.call(progress_of, pk) > 0)
    [task] = stack.call(inside.tasks, pk)
    try:
        assert ask(stack, "GET", at)["records"] == FIRST
        assert ask(stack, "POST", f"{at}/match", json=known)[0]["entity_id"] == entity
    finally:
        send(fate, lost := workers.pop(task["worker"]))
        send(signal.SIGCONT, *workers.values())
    done = ask(stack, "GET", f"{at}/operations/{operation['id']}?wait=250")
    send(signal.SIGCONT, lost)
    assert (done["status"], done["report"]["added"]) == ("done", len(PEOPLE) - FIRST)
    assert [each["kind"] for each in ask(stack, "GET", f"{at}/history")["items"]] == ["load", "load"]
    assert len(crosswalk(ask(stack, "GET", f"{at}/files/entities.csv"))) == len(PEOPLE)
    # The web process, which had the list open all along, sees the worker's rows and its new model.
    last = PEOPLE[-1:].to_pylist()[0]
    own = ask(stack, "GET", f"{at}/sources/crm/records/{last.pop('id')}")["entity_id"]
    assert ask(stack, "POST", f"{at}/match", json=last)[0]["entity_id"] == own


def test_a_backup_restores_a_list_into_the_other_kind_of_database(stack, at, postgres, tmp_path):
    entity = ask(stack, "PUT", f"{at}/sources/crm/records/new", json=STRANGER)["entity_id"]
    ask(stack, "PUT", f"{at}/cells", json={"entity_id": entity, "column": "city", "value": "Ely"})
    made = stack.run("backup", tmp_path / "backup.tar")
    assert made.returncode == 0, made.stderr
    database = {} if "DATABASE_URL" in stack.environment else {"DATABASE_URL": postgres.new_database()}
    with Stack(tmp_path / "restored", **database) as other:
        restored = other.run("restore", tmp_path / "backup.tar")
        assert restored.returncode == 0, restored.stderr
        other.serve("--workers", "0")
        other.token = stack.token
        for path in ("files/merged.csv", "files/entities.csv", "changes", "history"):
            assert ask(other, "GET", f"{at}/{path}") == ask(stack, "GET", f"{at}/{path}")
        assert ask(other, "PUT", f"{at}/sources/crm/records/again", json=STRANGER)["entity_id"] == entity


def has_store(pk):
    if connection.vendor != "postgresql":
        return (settings.HOME / "lists" / pk).exists()
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_namespace WHERE nspname = %s", [f"list_{uuid.UUID(pk).hex}"])
        return bool(cursor.fetchone())


def test_deleting_a_list_removes_its_store_even_while_it_is_being_loaded(stack, at):
    pk = at.removeprefix("lists/")
    load(stack, at, PEOPLE, wait=0)
    eventually(lambda: stack.call(inside.tasks, pk, state="running"))
    assert stack.call(has_store, pk)
    ask(stack, "DELETE", at)
    eventually(lambda: not stack.call(inside.leftovers))
    assert not stack.call(has_store, pk)
