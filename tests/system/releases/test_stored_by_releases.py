"""What each release stored opens whole today. See README.md for how the fixtures were made.

These tests use only commands, pages and the REST API, so that they hold however the code is arranged.
"""

import csv
import io
import json
import lzma
import os
import re
import shutil
import subprocess
import sys
import zipfile
from html import unescape
from urllib.parse import parse_qsl, urljoin, urlsplit

import pytest

from tests.servers import program
from tests.stack import Stack
from tests.system.releases.manual import RELEASES, WITH_MANUAL, blocks, each_release, pages, unpack
from tests.system.releases.supporters import read_csv
from tests.system.releases.visitor import Visitor


class Opened:
    """Today's server on what a release stored, with the record of what that release showed."""

    def __init__(self, release, stack):
        self.release = release
        self.record = json.loads(lzma.decompress((release / "record.json.xz").read_bytes()))
        self.people = {name: Visitor(stack.url, token) for name, token in self.record["tokens"].items()}
        self.jobs = {job["name"]: job["id"] for job in self.record["seen"]["ada"]["jobs"]}
        for name, person in self.people.items():
            person.sign_in(name)

    def finished_jobs(self):
        """Each finished job as it was recorded, with its owner."""
        for name, seen in self.record["seen"].items():
            for job in seen["jobs"]:
                if job["owner"] == name and job["status"] == "complete":
                    yield self.people[name], seen[f"jobs/{job['id']}"]


def serve(release, source, folder):
    with Stack(folder) as stack:
        if source == "home":
            unpack(release / "home.tar.xz", stack.home)
        else:
            backup = stack.folder / "backup.tar"
            backup.write_bytes(lzma.decompress((release / "backup.tar.xz").read_bytes()))
            stack.output_of("restore", backup)
        stack.serve()
        yield Opened(release, stack)


@pytest.fixture(
    scope="module",
    params=[(RELEASES[0], "backup"), *((release, "home") for release in RELEASES)],
    ids=lambda param: f"{param[0].name}-{param[1]}",
)
def opened(request, tmp_path_factory):
    yield from serve(*request.param, tmp_path_factory.mktemp("opened"))


@pytest.fixture(scope="module", params=RELEASES[1:], ids=lambda release: release.name)
def restored(request, tmp_path_factory):
    """The backup of a release that has lists."""
    yield from serve(request.param, "backup", tmp_path_factory.mktemp("restored"))


def assert_holds(now, then, where):
    """Everything that was there is still there. An object may have gained keys, and a job further files."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{where} has lost {key}"
            if key == "files":
                assert set(value) <= set(now[key]), where
            elif key == "version" and where.endswith("model.json"):
                assert value <= now[key] == 2, where  # A model is upgraded as it is downloaded.
            else:
                assert_holds(now[key], value, f"{where} {key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, (item_now, item_then) in enumerate(zip(now, then, strict=True)):
            assert_holds(item_now, item_then, f"{where} {index}")
    else:
        assert now == then, where


def without_erased_lines(page):
    """0.2.0 listed an erased row as a line with a made-up id and no other cell. Today's API leaves it out."""
    erased = [row for row in page["items"] if re.fullmatch("erased-[0-9a-f]{12}", "".join(row.values()))]
    kept = [row for row in page["items"] if row not in erased]
    return page | {"items": kept, "count": page["count"] - len(erased)}


def assert_each_person_sees_the_same(opened):
    for name, seen in opened.record["seen"].items():
        for path, then in seen.items():
            now = opened.people[name].api("GET", path)
            if path == "jobs":
                now = [job for job in now if job["id"] != opened.record["queued"]]
            assert_holds(now, without_erased_lines(then) if "/rows?" in path else then, f"{name}: {path}")


def test_each_person_sees_the_same_datasets_jobs_lists_shares_decisions_and_tables(opened):
    assert_each_person_sees_the_same(opened)


def test_the_audit_trail_is_whole(opened):
    then = opened.record["audit"]
    count = opened.people["ada"].api("GET", "audit?limit=1")["count"]
    now = opened.people["ada"].api("GET", f"audit?limit=1000&offset={count - len(then)}")["items"]
    assert_holds(now, then, "audit")


def kind_of_page(address):
    """Pages of one kind differ only in a row's number or in the value of a parameter."""
    parts = urlsplit(address)
    return re.sub(r"/\d+(?=/)", "/N", parts.path), frozenset(dict(parse_qsl(parts.query)))


def visit_pages_under(person, start):
    """Follow links from `start`, to one page of each kind under it. Returns their paths."""
    waiting, visited = [start], {kind_of_page(start)}
    while waiting:
        address = waiting.pop()
        for link in re.findall(r'(?:href|hx-get)="([^"#]+)', person.page(address).text):
            target = urljoin(address, unescape(link))
            if target.startswith(start) and "/files/" not in target and kind_of_page(target) not in visited:
                visited.add(kind_of_page(target))
                waiting.append(target)
    return {path.removeprefix(start) for path, _ in visited}


def test_every_page_opens(opened):
    """Visiting a job's pages is slow, so only the first release has every kind of job visited."""
    for owner, job in opened.finished_jobs():
        if opened.release != RELEASES[0] and job["name"] != "Three files":
            continue
        visited = visit_pages_under(owner, f"/jobs/{job['id']}/")
        assert {"pairs/", "entities/", "merged/", "review/", "downloads/", "settings/"} <= visited
    ada, seen = opened.people["ada"], opened.record["seen"]["ada"]
    for kind in ("datasets", "experiments"):
        for each in seen[kind]:
            visit_pages_under(ada, f"/{kind}/{each['id']}/")
    for each in seen.get("lists", ()):
        visit_pages_under(ada, f"/lists/{each['id']}/")
    visit_pages_under(ada, f"/jobs/{opened.jobs['Not run']}/")
    for path in ("/", "/datasets/", "/experiments/", "/people/", "/audit/", "/accounts/tokens/"):
        ada.page(path)


def test_the_browser_gets_every_download(opened):
    for owner, job in opened.finished_jobs():
        for name in job["files"]:
            content = owner.page(f"/jobs/{job['id']}/files/{name}").content
            table, _, ending = name.partition(".")
            assert content
            if ending == "csv":
                rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
                recorded = opened.record["seen"][job["owner"]][f"jobs/{job['id']}/files/{table}.json"]
                assert len(rows) == len(recorded), name
            elif ending == "xlsx":
                assert zipfile.ZipFile(io.BytesIO(content)).testzip() is None


def test_a_job_that_was_queued_finishes(opened):
    assert opened.people["ada"].wait_for(opened.record["queued"])["result"]["tables"]["entities"] == 100


def entity_ids(person, job):
    return {row["id"]: row["entity_id"] for row in person.table(job, "entities")}


def assert_decisions_hold(person, job, count):
    entities, decisions = entity_ids(person, job), person.api("GET", f"jobs/{job}/decisions")["items"]
    assert len(decisions) == count
    for decision in decisions:
        together = entities[decision["a"]["id"]] == entities[decision["b"]["id"]]
        assert together == (decision["verdict"] == "same"), decision


def test_a_further_decision_changes_only_its_entities_and_a_rerun_keeps_every_decision(opened):
    ada, ben, job = opened.people["ada"], opened.people["ben"], opened.jobs["Dedupe"]
    earlier = opened.record["seen"]["ada"][f"jobs/{job}/decisions"]["count"]
    before = entity_ids(ada, job)
    one, other = [row for row, entity in before.items() if list(before.values()).count(entity) == 1][-2:]

    ben.api("POST", f"jobs/{job}/decisions", {"a": {"id": one}, "b": {"id": other}, "verdict": "same"})
    after = entity_ids(ada, job)
    assert {row for row in before if after[row] != before[row]} <= {one, other}
    assert_decisions_hold(ada, job, earlier + 1)

    ada.run(job)
    assert_decisions_hold(ada, job, earlier + 1)


def test_every_job_takes_a_further_decision_and_runs_again(opened):
    for owner, job in opened.finished_jobs():
        address = f"jobs/{job['id']}"
        owner.api("POST", f"{address}/decisions", {"a": 0, "b": 30, "verdict": "unsure"})
        owner.wait_for(job["id"])
        assert owner.run(job["id"])["result"]["tables"]["entities"] == job["result"]["tables"]["entities"]


def test_a_further_update_keeps_the_entity_ids_and_the_decisions(opened):
    ada, february = opened.people["ada"], opened.jobs["Update"]
    known = {row["entity_id"] for row in ada.table(february, "merged")}
    march = ada.api("POST", f"jobs/{february}/update", {"dataset": ada.upload(opened.release / "march.csv")})
    changes = ada.run(march["id"])["result"]["changes"]
    assert changes["matched"] > 0
    assert known <= {row["entity_id"] for row in ada.table(march["id"], "merged")}
    assert len(ada.table(march["id"], "decisions")) == len(ada.table(february, "decisions"))


def test_the_rest_examples_of_its_manual_run(opened, tmp_path):
    program("curl")
    ada, text = opened.people["ada"], pages(WITH_MANUAL[-1])["api.md"]
    environment = os.environ | {"SERVER": ada.url, "TOKEN": ada.token, "no_proxy": "127.0.0.1"}
    how = {"env": environment, "cwd": tmp_path, "text": True}
    shutil.copy(opened.release / "january.csv", tmp_path)
    job = json.loads(subprocess.check_output(["sh", "-ec", *blocks(text, "sh")], **how))
    update = [sys.executable, "-c", *blocks(text, "python"), job["id"], opened.release / "february.csv"]
    subprocess.check_output(update, **how)
    before, after = (read_csv(tmp_path / name) for name in ("january-merged.csv", "merged.csv"))
    assert {row["entity_id"] for row in before} < {row["entity_id"] for row in after}


def test_a_backup_with_lists_shows_each_person_the_same(restored):
    assert_each_person_sees_the_same(restored)


def test_a_list_on_the_site_matches_takes_records_and_keeps_out_whom_it_erased(restored):
    ada = restored.people["ada"]
    address = f"lists/{restored.record['seen']['ada']['lists'][0]['id']}"
    ann = ada.api("GET", f"{address}/sources/crm/records/C1")["entity_id"]
    for phone in ("02079460321", "+44 (0)20 7946 0321"):
        assert ada.api("POST", f"{address}/match", {"phone": phone})[0]["entity_id"] == ann
        record = {"given_name": "Ann", "surname": "Quarrie", "phone": phone}
        assert ada.api("PUT", f"{address}/sources/crm/records/N1", record) == {"entity_id": ann}
    erased = {"given_name": "Odile", "surname": "Vantongeren", "phone": "+44 20 7946 0999"}
    assert ada.request("PUT", f"{address}/sources/crm/records/N2", json=erased).status_code == 409
    assert ada.api("POST", "requests?wait=200", {"words": "Vantongeren"})["records"] == []


def test_a_job_of_three_files_keeps_its_hand_edit_when_it_runs_again(restored):
    ada, job = restored.people["ada"], restored.jobs["Three files"]
    ada.run(job)
    assert [row["surname"] for row in ada.table(job, "merged") if row["city"] == "Upper Mossdale"] == [
        "Quarrie"
    ]


def link(tmp_path, *arguments):
    linked = Stack(tmp_path).run("link", *arguments, "--out", "out")
    assert linked.returncode == 0, linked.stderr
    return tmp_path / "out"


@each_release
@pytest.mark.parametrize(("option", "name"), [("--spec", "summary.json"), ("--model", "model.json")])
def test_a_summary_or_a_model_gives_the_same_entities_again(release, option, name, tmp_path):
    out = link(tmp_path, release / "january.csv", "--id", "id", option, release / name)
    assert_holds(read_csv(out / "entities.csv"), read_csv(release / "entities.csv"), name)


@each_release
def test_a_merged_list_is_updated_on_the_command_line_and_keeps_its_entity_ids(release, tmp_path):
    out = link(tmp_path, release / "merged.csv", release / "march.csv", "--kind", "update", "--id-b", "id")
    known = {row["entity_id"] for row in read_csv(release / "merged.csv")}
    now = {row["entity_id"] for row in read_csv(out / "merged.csv")}
    assert known <= now
    assert len(now) < len(known) + len(read_csv(release / "march.csv"))
