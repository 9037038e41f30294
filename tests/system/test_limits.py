"""Requests that are too large, sent to a real server whose memory and files are capped."""

import io
import json
import resource
import zipfile
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import repeat
from pathlib import Path

import openpyxl
import pytest
import requests

from linkwright.tables import limits
from tests import inside
from tests.stack import PATIENCE
from tests.system.watching import wait_for_workers

MB = 2**20
PEOPLE = b"name,city\n" + b"Ann Lee,Oslo\n" * 100_000  # More than a stranger may send.


@pytest.fixture(scope="module")
def token(stack):
    return {"Authorization": f"Bearer {stack.call(inside.token)}"}


def upload(stack, content, headers):
    with requests.Session() as session:
        session.trust_env = False
        return session.post(f"{stack.url}/api/datasets?wait=120", files={"file": content}, headers=headers)


@contextmanager
def capped(kind, caps):
    """Lowers the limit of each process, given by its id."""
    before = {pid: resource.prlimit(pid, kind) for pid in caps}
    for pid, cap in caps.items():
        resource.prlimit(pid, kind, (cap, before[pid][1]))
    try:
        yield
    finally:
        for pid, limit in before.items():
            resource.prlimit(pid, kind, limit)


def written_bytes(pid):
    """To files and pipes. What goes to a socket doesn't count."""
    return int(Path(f"/proc/{pid}/io").read_text().split("wchar:")[1].split()[0])


def data_bytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[5]) * resource.getpagesize()


def workbook_that_unpacks_hugely():
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        part.writelines(repeat(b" " * MB, 600))
    return file.getvalue()


def workbook_with_a_far_corner():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["CA1000000"] = "name", "x"
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (workbook_that_unpacks_hugely, "expands"),
        (workbook_with_a_far_corner, "expands"),
        (lambda: b"name,note\nAnn," + b"x" * 40 * MB, "longer than the limit"),
        (lambda: b"c," * 200_000 + b"c\n" + b"1," * 200_000 + b"1\n", "the limit is 1,000"),
    ],
    ids=["unpacks", "corner", "long row", "columns"],
)
def test_a_file_past_a_limit_is_refused_within_little_memory(stack, token, content, cause):
    workers = wait_for_workers(stack)
    caps = {pid: data_bytes(pid) + 400 * MB for pid in (stack.server.process.pid, *workers.values())}
    with capped(resource.RLIMIT_DATA, caps):
        refused = upload(stack, content(), token)
    assert refused.status_code == 422
    assert cause in refused.json()["detail"]
    assert wait_for_workers(stack) == workers


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(stack, token):
    with closing(HTTPConnection("127.0.0.1", stack.port, timeout=PATIENCE)) as connection:
        connection.request(
            "POST", "/api/datasets", headers=token | {"Content-Length": 2 * limits.MAX_FILE_BYTES}
        )
        assert connection.getresponse().status == 413


@pytest.mark.parametrize("length", [{"Content-Length": 40 * MB}, {}], ids=["stated", "chunked"])
def test_a_strangers_upload_is_not_stored(stack, length):
    guesses = {"Authorization": "Bearer lw_guess", "Cookie": "linkwright_session=guessguessguess"}
    before = written_bytes(stack.server.process.pid)
    with closing(HTTPConnection("127.0.0.1", stack.port, timeout=PATIENCE)) as connection:
        connection.request("POST", "/api/datasets", repeat(bytes(MB), 40), guesses | length)
        response = connection.getresponse()
        assert (response.status, "token" in json.load(response)["detail"]) == (401, True)
    assert written_bytes(stack.server.process.pid) - before < 10 * MB


def test_a_large_upload_is_taken_with_a_token_or_a_session(stack, token):
    before = written_bytes(stack.server.process.pid)
    assert upload(stack, PEOPLE, token).json()["rows"] == 100_000
    assert written_bytes(stack.server.process.pid) - before > len(PEOPLE)
    secret = "s" * 32
    session = {"Cookie": f"{stack.call(inside.session_cookie)}; csrftoken={secret}", "X-CSRFToken": secret}
    with requests.Session() as browser:
        browser.trust_env = False
        files = {"file": ("from the browser.csv", PEOPLE)}
        browser.post(f"{stack.url}/datasets/upload/", files=files, headers=session, allow_redirects=False)
    assert stack.call(inside.dataset_size, "from the browser.csv") == len(PEOPLE)
