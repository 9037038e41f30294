import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from recordlinkage_site.accounts.models import Token
from tests.pages.conftest import PEOPLE


class Script:
    """Calls the API in this process. A request that waits for a worker has the work done meanwhile."""

    def __init__(self, user):
        headers = {"Authorization": f"Bearer {Token.issue(user, 'test')}"}
        self.client = Client(enforce_csrf_checks=True, headers=headers)

    def __call__(self, method, path, body=None, *, expect=200):
        text = body if isinstance(body, str) else "" if body is None else json.dumps(body)
        return self._answer(self.client.generic(method, f"/api/{path}", text, "application/json"), expect)

    def upload(self, content=PEOPLE, file="people.csv", *, to="datasets", expect=200, **fields):
        upload = SimpleUploadedFile(file, content.encode() if isinstance(content, str) else content)
        return self._answer(self.client.post(f"/api/{to}", {"file": upload, **fields}), expect)

    def _answer(self, response, expect):
        content = response.getvalue()
        assert response.status_code == expect, content
        if expect >= 400:
            return json.loads(content)["detail"]
        return json.loads(content) if content and "json" in response["Content-Type"] else content


@pytest.fixture
def api(user, work, monkeypatch):
    monkeypatch.setattr("recordlinkage_site.api.waiting.pause", work)
    return Script(user)


@pytest.fixture
def job(api):
    """The address of a complete job that links p1 with p2 and p3 with p4 at 1, and p5 with p6 at 0.75."""
    spec = {"method": "tolerance", "id_a": "id", "level": 0.75}
    made = api("POST", "jobs", {"name": "People", "dataset_a": api.upload()["id"], "spec": spec})
    assert api("POST", f"jobs/{made['id']}/run?wait=60")["status"] == "complete"
    return f"jobs/{made['id']}"
