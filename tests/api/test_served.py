"""Against a real server and its workers: the examples in the docs, and requests generated from the schema."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from linkwright.synth.people import generate
from linkwright.tables.write import write_csv
from tests.docs.manual import blocks
from tests.paths import ROOT
from tests.servers import program

DOCS = (ROOT / "docs/reference/api.md").read_text()


def example(language):
    [code] = re.findall(rf"```{language}\n(.*?)```", DOCS, re.DOTALL)
    return code


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def run(stack, tmp_path, request):
    """Runs a program in a folder with two months' files, with a new account's token as the docs set it."""
    people = generate(300, seed=5).table.cells
    write_csv(people[:240], tmp_path / "january.csv")
    write_csv(people[240:], tmp_path / "february.csv")
    token = stack.run("token", request.node.name[:40]).stdout.strip()
    environment = os.environ | {"SERVER": stack.url, "TOKEN": token, "no_proxy": "127.0.0.1"}

    def run(*command):
        done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr + stack.server.output
        return done.stdout

    run.token = token
    return run


@pytest.fixture
def january(run):
    program("curl")
    return json.loads(run("sh", "-ec", example("sh")))


def test_the_examples_dedupe_a_list_and_update_it(run, january, tmp_path):
    printed = run(sys.executable, "-c", example("python"), january["id"], "february.csv")
    before, after = (
        {row["entity_id"] for row in rows_of(tmp_path / name)}
        for name in ("january-merged.csv", "merged.csv")
    )
    changes = rows_of(tmp_path / "changes.csv")
    assert len(before) < 240
    assert before < after
    assert after - before == {row["entity_id"] for row in changes if row["change"] == "added"}
    assert any(row["change"] == "matched" for row in changes)
    assert re.search(r"Next month, update job [0-9a-f-]{36}$", printed)


def test_the_example_of_a_list_loads_two_months_and_finds_a_record_that_was_put(run, tmp_path):
    program("curl")
    definitions = [line for line in example("sh").splitlines() if line.startswith(("api()", "id()"))]
    run("sh", "-ec", "\n".join([*definitions, *blocks("reference/api-lists.md", "sh")]))
    entity_of = {row["id"]: row["entity_id"] for row in rows_of(tmp_path / "crosswalk.csv")}
    assert len(entity_of) == 301
    assert json.loads((tmp_path / "match.json").read_text())[0]["entity_id"] == entity_of["C17"]


def test_generated_requests_meet_no_server_error(stack, run, january, tmp_path):
    """Ids are fixed to a real job, list and dataset, or nearly every request would end at a 404."""
    asking = [
        "curl",
        "--silent",
        "-H",
        f"Authorization: Bearer {run.token}",
        f"{stack.url}/api/lists?wait=200",
    ]
    kept = json.loads(run(*asking, "-d", f"job={january['id']}", "-d", "name=Kept"))
    (tmp_path / "schemathesis.toml").write_text(f"""
        [[operations]]
        include-path = "/api/datasets/people"
        parameters = {{ "body.rows" = 20, "body.rows_b" = 0 }}
        [[operations]]
        include-path = "/api/requests"
        parameters = {{ "query.wait" = 1 }}
        [[operations]]
        include-path-regex = "^/api/jobs/"
        parameters = {{ id = "{january["id"]}" }}
        [[operations]]
        include-path-regex = "^/api/lists/"
        parameters = {{ id = "{kept["id"]}" }}
        [[operations]]
        include-path-regex = "^/api/datasets/"
        parameters = {{ id = "{january["dataset_a"]}" }}
    """)
    printed = run(
        *(str(Path(sys.executable).with_name("schemathesis")), "run", f"{stack.url}/api/openapi.json"),
        *("--header", f"Authorization: Bearer {run.token}", "--exclude-method", "DELETE"),
        *("--exclude-path-regex", "^/api/connections"),  # It would dial the hosts that it makes up.
        *("--checks", "not_a_server_error,response_schema_conformance", "--phases", "fuzzing"),
        *("--request-timeout", "330"),  # A request may ask to wait 300 seconds for a worker.
        *("--suppress-health-check", "too_slow"),  # That times the making of requests, not the server.
        *("--seed", "1", "--max-examples", "5", "--generation-database", "none"),
    )
    assert int(re.search(r"(\d+) generated, \1 passed", printed)[1]) > 100
