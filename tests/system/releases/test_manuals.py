"""What each release's manual shows still works. Its REST examples run in `test_stored_by_releases.py`."""

import json
import re
import shlex
from pathlib import Path

import pytest

import linkwright
from linkwright.metrics import METRICS
from recordlinkage_site.cli import main
from tests.docs.test_examples import run
from tests.docs.test_extending import NAMES, add_module, linked  # noqa: F401
from tests.system.releases.manual import blocks, each_manual, pages

pytestmark = each_manual


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_option_and_rest_address_is_still_there(release, client):
    manual = pages(release)
    options = {
        flag for name in main.list_commands(None) for option in main.get_command(None, name).params
        for flag in option.opts + option.secondary_opts
    }  # fmt: skip
    shown = set(re.findall(r"[ `](--[a-z-]*[a-z])[ `]", manual["command-line.md"])) - {"--help"}
    assert shown
    assert shown <= options

    paths = client.get("/api/openapi.json").json()["paths"]
    shown = set(re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/api/[^`]+)`", manual["api.md"]))
    assert shown
    assert shown <= {(method.upper(), path) for path in paths for method in paths[path]}


def test_its_commands_run(release):
    for name, text in pages(release).items():
        for line in "".join(blocks(text, "sh")).replace("\\\n", "").splitlines():
            if line.startswith("linkwright ") and name != "deployment.md":
                run(shlex.split(line, comments=True)[1:])


def test_its_python_examples_run(release):
    text, names = pages(release)["python.md"], {}
    run(re.search("`linkwright (generate .*?)`", text)[1].split())
    for block in blocks(text, "python"):
        exec(block, names)
    assert names["job"].summary["changes"]["matched"] > 0


def test_its_example_of_a_metric_works(release, add_module):  # noqa: F811
    add_module(METRICS, *blocks(pages(release)["architecture.md"], "python"))
    assert linked(linkwright.link(NAMES, metric="prefix", letters=4, level=1)) == [["1", "2"]]


def keys_of(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, path)}
    if isinstance(value, dict):
        return {path}.union(*(keys_of(item, f"{path}/{name}") for name, item in value.items()))
    return {path}


def test_a_summary_has_every_key_that_it_had(release):
    run(["link", str(release / "january.csv"), "--id", "id", "--out", "out"])
    then, now = (json.loads((folder / "summary.json").read_text()) for folder in (release, Path("out")))
    assert keys_of(then) <= keys_of(now)
