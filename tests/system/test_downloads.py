"""Downloads that are cut short or read slowly, and what they are called."""

import re
import socket
import threading
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, IncompleteRead

import pyarrow as pa
import pytest
import waitress
from django.test import Client

from core.views.file_names import saved_name
from datasets.services import store
from jobs.models import Job
from jobs.services import commands
from linkwright.spec import Spec
from recordlinkage_site.server import upload_guard
from recordlinkage_site.server.serving import WEB_THREADS
from tests import inside
from tests.paths import ROOT
from tests.servers import Nginx
from tests.stack import PATIENCE, Stack, eventually

MANUAL = (ROOT / "docs/operating/deployment.md").read_text()
ROWS = 3000


def finish_job_with_long_rows():
    """Its merged list has 24 MB, which is more than waitress and the sockets hold for a client."""
    names = [f"Person {row}" for row in range(ROWS)]
    cells = pa.table({"name": names, "notes": [f"{name} {'x' * 8000}" for name in names]})
    dataset = store.add_table(inside.owner(), cells, name="Long rows")
    spec = Spec.parse({"method": "tolerance", "metric": "exact", "columns": ["name"], "level": 1})
    job = commands.create(inside.owner(), "Long rows", spec, dataset)
    commands.run(inside.owner(), job)
    inside.work()
    return job.pk


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("downloads")) as stack:
        stack.serve("--workers", "0")
        stack.merged = f"/jobs/{stack.call(finish_job_with_long_rows)}/files/merged.csv"
        stack.cookie = {"Cookie": stack.call(inside.session_cookie)}
        yield stack


@contextmanager
def breaking_after(size, port):
    """A port that passes one request on, and closes as a dying server would once `size` bytes are back."""

    def relay():
        with listener.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as server:
            server.sendall(client.recv(2**16))
            client.sendall(server.makefile("rb").read(size))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield listener.getsockname()[1]


def through_nginx(port, path, headers):
    [location] = re.findall(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)
    with (
        Nginx(location.replace(":8000", f":{port}")) as nginx,
        closing(HTTPConnection("127.0.0.1", nginx.port, timeout=PATIENCE)) as connection,
    ):
        connection.request("GET", path, headers=headers)
        return connection.getresponse().read()


def test_behind_the_manuals_nginx_a_download_that_is_cut_short_is_an_error(site):
    assert through_nginx(site.port, site.merged, site.cookie).count(b"\n") == ROWS + 1
    with breaking_after(2**20, site.port) as port, pytest.raises(IncompleteRead):
        through_nginx(port, site.merged, site.cookie)


def test_every_download_states_its_length(site):
    names = ("links.json", "stats.xlsx", "summary.json", "output.log", "report.html")
    for path in ["/audit/audit.csv", *(site.merged.replace("merged.csv", name) for name in names)]:
        response = site.get(path, **site.cookie)
        assert (response.status, response.headers["Content-Length"]) == (200, str(len(response.body)))


def test_stalled_downloads_leave_the_site_answering(site):
    with ExitStack() as stalled:
        for _ in range(WEB_THREADS + 1):
            connection = stalled.enter_context(
                closing(HTTPConnection("127.0.0.1", site.port, timeout=PATIENCE))
            )
            connection.request("GET", site.merged, headers=site.cookie)
            assert stalled.enter_context(connection.getresponse()).status == 200
        assert site.get("/", **site.cookie).status == 200


def test_the_file_of_a_client_that_has_stopped_reading_is_let_go(tmp_path):
    with (tmp_path / "large").open("w+b") as file:
        file.truncate(64 * 2**20)

        def application(environ, start_response):
            start_response("200 OK", [])
            return environ["wsgi.file_wrapper"](file)

        server = waitress.create_server(
            application, host="127.0.0.1", port=0, threads=1, channel_timeout=1, cleanup_interval=1
        )
        server.channel_class = upload_guard.Channel

        def is_let_go():
            server.asyncore.loop(timeout=0.1, map=server._map, use_poll=True, count=1)
            return file.closed

        with closing(server), socket.create_connection(("127.0.0.1", server.effective_port)) as client:
            client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert eventually(is_let_go)
        server.task_dispatcher.shutdown()


@pytest.mark.parametrize(
    ("title", "saved"),
    [
        ("January", "January - merged.csv"),
        ("crm.csv + Müller.XLSX", "crm + Müller - merged.csv"),
        ('../..\\Q1/Q2: "all"?', "Q1 Q2 all - merged.csv"),
        ("list\u202eexe.\r\nSet-Cookie", "list exe. Set-Cookie - merged.csv"),
        ("名" * 200, "名" * 40 + " - merged.csv"),
        ("???", "merged.csv"),
    ],
)
def test_a_download_is_named_after_its_job_as_any_file_system_allows(title, saved):
    assert saved_name(Job(name=title), "merged.csv") == saved


def test_a_download_tries_again_an_update_that_an_outage_made_fail(user, work, monkeypatch):
    browser, pk = Client(), inside.start("small")
    browser.force_login(user)
    work()
    inside.act("revise", pk, level=1)
    with monkeypatch.context() as outage:
        outage.setattr("linkwright.pipeline.finalise", lambda *arguments: bytes(2**62))
        work()
    assert "out of memory" in inside.job(pk)["error"]
    assert browser.get(f"/jobs/{pk}/files/merged.csv").status_code == 202
    work()
    assert browser.get(f"/jobs/{pk}/files/merged.csv").status_code == 200
    assert inside.digest(pk) == inside.expected("small", level=1)


def test_a_download_that_the_disk_has_no_room_for_says_so(user, monkeypatch):
    browser = Client(raise_request_exception=False)
    browser.force_login(user)
    monkeypatch.setattr("core.storage.SPARE_BYTES", 2**62)
    assert browser.get("/audit/audit.csv").status_code == 200
    monkeypatch.setattr("recordlinkage_site.server.sending.MAX_BYTES_IN_MEMORY", 10)
    refused = browser.get("/audit/audit.csv")
    assert (refused.status_code, "disk is full" in refused.text) == (507, True)
