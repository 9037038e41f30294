"""The compose file, a TLS proxy, backups and the wheel."""

import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
import yaml

from tests import inside
from tests.paths import ROOT
from tests.servers import PASSWORD, free_port, mounted, program
from tests.stack import Stack
from tests.system.watching import assert_right, wait_for_workers


def compose_config(tmp_path, **settings):
    """The compose client's reading of the file. It is copied, so that nobody's own .env is read."""
    has_plugin = (
        shutil.which("docker") and not subprocess.run(["docker", "compose"], capture_output=True).returncode
    )
    client = ["docker", "compose"] if has_plugin else [program("docker-compose")]
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    return subprocess.run([*client, "config"], cwd=tmp_path, env=environment, capture_output=True, text=True)


@pytest.fixture
def services(tmp_path):
    passwords = {"POSTGRES_PASSWORD": PASSWORD, "REDIS_PASSWORD": PASSWORD}
    config = compose_config(tmp_path, **passwords, LINKWRIGHT_URL="https://link.example.org")
    assert config.returncode == 0, config.stderr
    return yaml.safe_load(config.stdout)["services"]


def test_compose_has_no_default_password(tmp_path):
    refused = compose_config(tmp_path)
    assert refused.returncode
    assert "_PASSWORD" in refused.stderr


def test_compose_passes_on_every_setting_but_keeps_the_data_on_its_volume(tmp_path):
    settings = {"LINKWRIGHT_THREADS": "3", "LINKWRIGHT_S3_BUCKET": "lists", "AWS_ACCESS_KEY_ID": "key"}
    passwords = {"POSTGRES_PASSWORD": PASSWORD, "REDIS_PASSWORD": PASSWORD}
    config = compose_config(tmp_path, **passwords, **settings, LINKWRIGHT_HOME="/elsewhere")
    services = yaml.safe_load(config.stdout)["services"]
    for name in ("web", "worker"):
        assert (settings | {"LINKWRIGHT_HOME": "/data"}).items() <= services[name]["environment"].items()


def test_composes_commands_and_environment_run_a_job_behind_a_tls_proxy(
    services, tmp_path, postgres, redis, expected
):
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert all("healthcheck" in service for service in services.values())
    web, worker, port = services["web"], services["worker"], free_port()
    assert web["environment"] == worker["environment"]
    on_loopback = {
        "postgres:5432/linkwright": postgres.new_database().partition("@")[2],
        "redis:6379/0": redis.url(2).partition("@")[2],
        "0.0.0.0": "127.0.0.1",
        "8000": str(port),
        "/data": str(tmp_path / "home"),
    }

    def here(text):
        found = next((name for name in on_loopback if name in text), None)
        return text.replace(found, on_loopback[found]) if found else text

    def is_healthy(service):
        _, name, *arguments = map(here, service["healthcheck"]["test"])
        check = [Path(sys.executable).with_name(name), *arguments]
        return subprocess.run(check, env=stack.environment, capture_output=True).returncode == 0

    with Stack(tmp_path, **{name: here(value) for name, value in web["environment"].items()}) as stack:
        stack.server, stack.port = stack.start(*map(here, web["command"][1:])), port
        assert stack.first_link.startswith("https://link.example.org/")
        assert (is_healthy(web), is_healthy(worker)) == (True, False)
        stack.start(*worker["command"][1:])
        wait_for_workers(stack)
        assert is_healthy(worker)
        assert_right(stack, stack.call(inside.start, "small"), expected("small"))

        proxied = {"Host": "link.example.org", "X-Forwarded-Proto": "https"}
        page = stack.get(stack.first_link.removeprefix("https://link.example.org"), **proxied)
        assert page.status == 200
        assert "Secure" in page.headers["Set-Cookie"]
        assert "max-age" in page.headers["Strict-Transport-Security"]
        plain = stack.get("/", **proxied | {"X-Forwarded-Proto": "http"})
        assert plain.headers["Location"] == "https://link.example.org/"
        check = stack.run("manage", "check", "--deploy", "--fail-level", "WARNING")
        assert check.returncode == 0, check.stderr


def test_a_backup_moves_the_embedded_default_to_postgresql_and_s3_and_back(
    tmp_path, postgres, redis, s3, expected
):
    there, back = tmp_path / "there.tar", tmp_path / "back.tar"
    with Stack(tmp_path / "laptop") as laptop:
        laptop.serve("--workers", "0")
        complete = laptop.call(inside.start, "small")
        laptop.call(inside.work)
        queued = laptop.call(inside.start, "small")
        assert laptop.run("backup", there).returncode == 0
        assert there.stat().st_mode & 0o077 == 0
        assert "in use" in laptop.run("restore", there).stderr

    services = {"DATABASE_URL": postgres.new_database(), "CELERY_BROKER_URL": redis.url(3)}
    with Stack(tmp_path / "team", **services, **s3.new_bucket("moved")) as team:
        (tmp_path / "cut.tar").write_bytes(there.read_bytes()[:50_000])
        assert "not a whole backup" in team.run("restore", tmp_path / "cut.tar").stderr
        assert team.run("restore", there).returncode == 0
        team.call(inside.act, "revise", complete, level=1)
        team.call(inside.work)
        assert_right(team, queued, expected("small"))
        assert team.run("backup", back).returncode == 0

    with Stack(tmp_path / "restored") as restored:
        assert restored.run("restore", back).returncode == 0
        assert_right(restored, complete, expected("small", level=1))
        assert restored.call(inside.leftovers) == []


@pytest.fixture
def wheel(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    return wheel


def test_the_wheel_installs_no_generic_names(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {
        "linkwright",
        "recordlinkage_site",
    }
    assert not [name for name in names if "__pycache__" in name]


def test_the_image_is_given_every_folder_that_the_wheel_holds(wheel):
    names = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name]
    folders = {name.removeprefix("recordlinkage_site/_bundled/").split("/")[0] for name in names}
    assert {f"!{folder}" for folder in folders} <= set((ROOT / ".dockerignore").read_text().split())


@pytest.fixture
def installed(wheel, tmp_path):
    """An environment that borrows this one's libraries, but not the .pth file that points to the checkout."""
    installed = tmp_path / "venv"
    venv.create(installed, symlinks=True)
    python = installed / "bin/python"
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-compile", wheel]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    [packages] = installed.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(path for path in sys.path if path.endswith("-packages")))
    # Compiling the engine again would take a minute.
    for cached in ROOT.glob("linkwright/**/__pycache__/*.nb[ic]"):
        copy = packages / cached.relative_to(ROOT)
        copy.parent.mkdir(exist_ok=True)
        shutil.copy(cached, copy)
    return installed


def test_the_wheel_works_outside_the_checkout(installed, tmp_path, expected):
    with Stack(tmp_path, program=str(installed / "bin/linkwright")) as stack:
        where = stack.run("manage", "shell", "-v0", "-c", "import jobs; print(jobs.__file__)")
        assert where.stdout.startswith(str(installed)), where.stderr
        (tmp_path / "a.csv").write_text("name,city\nAnn Lee,Oslo\nAnn Lee,Oslo\nRobert Smith,Lisbon\n")
        linked = stack.run("link", "a.csv", "--out", "out", "--method", "tolerance", "--level", "1")
        assert linked.returncode == 0, linked.stderr
        assert len((tmp_path / "out/merged.csv").read_text().splitlines()) == 3

        stack.serve()
        assert b"Welcome" in stack.get(stack.first_link.removeprefix(stack.url)).body
        for path in ("css/base.css", "plotly/plotly.min.js"):
            assert stack.get(f"/static/{path}").status == 200
        assert_right(stack, stack.call(inside.start, "small"), expected("small"))


@pytest.mark.parametrize("cache_folder", ["", "lib"], ids=["beside the package", "chosen but read-only"])
def test_a_read_only_installation_keeps_its_compiled_loops_in_the_home_folder(
    installed, tmp_path, cache_folder
):
    stack = Stack(
        tmp_path, program=str(installed / "bin/linkwright"), HOME="/dev/null", XDG_CACHE_HOME="/dev/null"
    )
    stack.environment["NUMBA_CACHE_DIR"] = cache_folder and str(installed / cache_folder)
    (tmp_path / "a.csv").write_text("name\nAnn\nAnn\nRobert\n")
    with mounted(installed, "--bind", "-o", "ro", installed):
        linked = stack.run("link", "a.csv", "--out", "out", "--metric", "exact")
    assert linked.returncode == 0, linked.stderr
    assert list((stack.home / "compiled").rglob("*.nbi"))
