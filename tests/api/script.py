"""A client of the REST API."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from recordlinkage_site.accounts.models import Token
from tests.examples import PEOPLE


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
