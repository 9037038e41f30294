"""/health, and the certificate of a Redis that is reached over TLS."""

import json
import re
import subprocess
import sys

import pytest

from tests.servers import RedisWithTls
from tests.stack import Stack


def test_health_answers_a_balancer_by_any_name_while_pages_do_not(client, db):
    balancer = {"Host": "10.0.0.7:8000"}
    answer = client.get("/health", headers=balancer)
    assert (answer.status_code, answer.json()) == (200, {"database": True, "storage": True, "workers": False})
    assert client.get("/accounts/sign-in/", headers=balancer).status_code == 400


def test_health_fails_if_the_folder_for_files_cannot_be_made(client, db, settings):
    settings.MEDIA_ROOT = "/dev/null/files"
    answer = client.get("/health")
    assert (answer.status_code, answer.json()["storage"]) == (503, False)


def test_health_fails_until_the_bucket_exists(s3, tmp_path):
    with Stack(tmp_path, **s3.new_bucket("right") | {"LINKWRIGHT_S3_BUCKET": "mistyped"}) as stack:
        stack.serve("--workers", "0")
        answer = stack.get("/health")
        assert (answer.status, json.loads(answer.body)["storage"]) == (503, False)
        s3.new_bucket("mistyped")
        assert stack.get("/health").status == 200


@pytest.fixture(scope="module")
def redis_with_tls():
    with RedisWithTls() as server:
        yield server


@pytest.mark.parametrize(
    ("address", "refusal"),
    [
        ("127.0.0.1:{port}/0", "self.signed certificate"),
        ("localhost:{port}/0?ssl_ca_certs={certificate}", "Hostname mismatch"),
        ("127.0.0.1:{port}/0?ssl_ca_certs={certificate}", None),
    ],
    ids=["unknown signer", "another host", "trusted"],
)
def test_rediss_connects_only_to_a_trusted_certificate_for_that_host(
    redis_with_tls, tmp_path, address, refusal
):
    url = "rediss://" + address.format(port=redis_with_tls.port, certificate=redis_with_tls.certificate)
    stack = Stack(tmp_path, CELERY_BROKER_URL=url, DJANGO_SETTINGS_MODULE="recordlinkage_site.settings")
    connect = "from worker.celery import app; app.connection_for_write().ensure_connection(max_retries=0)"
    done = subprocess.run(
        [sys.executable, "-c", connect], env=stack.environment, capture_output=True, text=True
    )
    if refusal:
        assert re.search(refusal, done.stderr), done.stderr
    else:
        assert done.returncode == 0, done.stderr
