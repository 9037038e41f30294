"""People reach a server through nginx with TLS, set up as the manual says."""

import re
import subprocess

import pytest

from tests.docs.manual import blocks
from tests.servers import Nginx, free_port, program
from tests.stack import Stack
from tests.system.releases.visitor import PASSWORD, Visitor


@pytest.fixture
def site(tmp_path):
    """A first start, the address that people use, and the certificate that they trust."""
    options = "-x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=tests"
    command = [program("openssl"), "req", *options.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    inner, outer = free_port(), free_port()
    url, certificate = f"https://127.0.0.1:{outer}", tmp_path / "certificate.pem"
    [location] = blocks("operating/deployment.md", "nginx")
    tls = f"listen 127.0.0.1:{outer} ssl; ssl_certificate {certificate};"
    tls += f"ssl_certificate_key {tmp_path}/key.pem;"
    with Nginx(tls + location.replace("8000", str(inner))), Stack(tmp_path, LINKWRIGHT_URL=url) as stack:
        stack.serve("--workers", "0", port=inner)
        yield stack, url, certificate


def test_the_first_account_invites_someone_whose_link_works_once(site):
    stack, url, certificate = site
    admin, invited, late = visitors = [Visitor(url) for _ in range(3)]
    for visitor in visitors:
        visitor.browser.verify, visitor.browser.headers["Origin"] = str(certificate), url

    admin.submit(stack.first_link.removeprefix(url), username="ada", password1=PASSWORD, password2=PASSWORD)
    page = admin.submit("/people/invite/", name="bo")
    [link] = re.findall(rf'value="{url}(/accounts/welcome/[^"]+)"', page.text)
    assert invited.submit(link, new_password1=PASSWORD, new_password2=PASSWORD).url == f"{url}/"
    assert all(cookie.secure for cookie in invited.browser.cookies)
    assert "no longer works" in late.page(link).text
    late.sign_in("bo")
