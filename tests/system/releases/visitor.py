"""Someone who uses a running server from outside, through its pages and its REST API."""

import re
from html import unescape

import requests

PASSWORD = "only-for-these-fixtures"


class Visitor:
    def __init__(self, url, token=None):
        self.url, self.token = url, token
        self.browser = requests.Session()
        self.browser.trust_env = False

    def page(self, path):
        response = self.browser.get(self.url + path)
        assert response.status_code == 200, (path, response.status_code)
        return response

    def submit(self, path, **fields):
        """Open a page and send its form, with the hidden fields that the page gives it."""
        form = self.page(path)
        hidden = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', form.text)
        response = self.browser.post(form.url, {name: unescape(value) for name, value in hidden} | fields)
        assert response.status_code == 200, (path, response.status_code)
        return response

    def sign_in(self, name):
        arrived = self.submit("/accounts/sign-in/", username=name, password=PASSWORD)
        assert "sign-in" not in arrived.url

    def request(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.browser.request(method, f"{self.url}/api/{path}", headers=headers, **options)

    def api(self, method, path, body=None, **options):
        response = self.request(method, path, json=body, **options)
        assert response.ok, (method, path, response.status_code, response.text)
        return response.json()

    def upload(self, path, **fields):
        files = {"file": (path.name, path.read_bytes())}
        return self.api("POST", "datasets?wait=200", files=files, data=fields)["id"]

    def run(self, job):
        """Run the job to its end."""
        self.api("POST", f"jobs/{job}/run")
        return self.wait_for(job)

    def wait_for(self, job):
        ended = self.api("GET", f"jobs/{job}?wait=200")
        assert (ended["status"], ended["error"], ended["updating"]) == ("complete", "", False)
        return ended

    def table(self, job, name):
        return self.api("GET", f"jobs/{job}/files/{name}.json")
