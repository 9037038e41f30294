"""Makes the fixture of what a release stores, by using that release as its users would.

python -m tests.system.releases.make PROGRAM FOLDER
"""

import csv
import json
import lzma
import re
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.stack import Stack
from tests.system.releases import supporters
from tests.system.releases.visitor import PASSWORD, Visitor

RECORDED_FILES = ("summary.json", "model.json")


def make_lists(stack, folder):
    """Three months of one list with duplicates, the first month's truth, and two lists to merge."""
    stack.output_of("generate", 130, "--seed", 1, "--duplicates", 0.4, "--out", "one")
    stack.output_of("generate", 60, "--rows-b", 40, "--seed", 2, "--out", "two")
    with (stack.folder / "one/a.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    months = {"january": rows[:100], "february": rows[100:115], "march": rows[115:]}
    with (stack.folder / "one/truth.csv").open(newline="") as file:
        truth_header, *pairs = csv.reader(file)
    in_january = {row[0] for row in months["january"]}
    tables = {name: [header, *month] for name, month in months.items()}
    tables["truth"] = [truth_header, *(pair for pair in pairs if set(pair) <= in_january)]
    for name, lines in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(lines)


def make_accounts(stack):
    """Ada is the admin. Ben is in her team, and Cy is in none."""
    people = {name: Visitor(stack.url) for name in ("ada", "ben", "cy")}
    ada = people["ada"]
    first_link = stack.first_link.removeprefix(stack.url)
    ada.submit(first_link, username="ada", password1=PASSWORD, password2=PASSWORD)
    for name, team in (("ben", "Office"), ("cy", "")):
        invited = ada.submit("/people/invite/", name=name, new_team=team)
        link = re.search(r"/accounts/welcome/[\w-]+/[\w-]+/", invited.text)[0]
        people[name].submit(link, new_password1=PASSWORD, new_password2=PASSWORD)
    for name, person in people.items():
        person.token = stack.output_of("token", name)
    return people


def new_job(owner, name, dataset, spec, **datasets):
    body = {"name": name, "dataset_a": dataset, "spec": {"id_a": "id", **spec}, **datasets}
    return owner.api("POST", "jobs", body)["id"]


def make_jobs(stack, folder, ada, ben):
    """Returns the id of January's dataset."""
    january, truth = ada.upload(folder / "january.csv"), ada.upload(folder / "truth.csv", kind="truth")
    ada.api("PATCH", f"datasets/{january}", {"truth": truth})
    ada.api("POST", f"datasets/{january}/shares", {"team": "Office", "role": "viewer"})

    dedupe = new_job(ada, "Dedupe", january, {}, truth=truth)
    ada.run(dedupe)
    ada.api("POST", f"jobs/{dedupe}/shares", {"team": "Office", "role": "reviewer"})
    make_decisions(dedupe, ada, ben)
    february = ada.upload(folder / "february.csv")
    ada.run(ada.api("POST", f"jobs/{dedupe}/update", {"dataset": february, "name": "Update"})["id"])

    a, b = ada.upload(stack.folder / "two/a.csv"), ada.upload(stack.folder / "two/b.csv")
    merge = new_job(ada, "Merge", a, {}, dataset_b=b)
    ada.run(merge)
    ada.api("PATCH", f"jobs/{merge}/result", {"merge_rules": {"surname": {"rule": "longest"}}})
    ada.wait_for(merge)
    ada.api("POST", f"jobs/{merge}/datasets", {"table": "unmatched_a", "name": "Unmatched"})
    ada.run(new_job(ada, "Classifier", january, {"method": "logistic"}, truth=truth))
    ben.run(new_job(ben, "Tolerance", january, {"method": "tolerance", "level": 0.7}))
    new_job(ada, "Not run", a, {})

    invented = ada.api("POST", "datasets/people?wait=200", {"name": "Invented", "rows": 40})[0]["id"]
    design = {"datasets": [{"dataset_a": invented}], "methods": ["tolerance", "fellegi-sunter"]}
    experiment = ada.api("POST", "experiments", {"name": "Two methods", **design})["id"]
    assert ada.api("GET", f"experiments/{experiment}?wait=200")["active"] == 0
    return january


def make_decisions(job, ada, ben):
    """A split, a join, a ruled-out link, and some answers to the sample that checks accuracy."""
    entities = ada.api("GET", f"jobs/{job}/entities")["items"]
    rows = [[row["row"] for row in entity["rows"]] for entity in entities]
    ada.api("POST", f"jobs/{job}/split", {"rows": rows[0][:1]})
    ada.wait_for(job)
    ada.api("POST", f"jobs/{job}/join", {"a": rows[1][0], "b": rows[2][0]})
    ben.api("POST", f"jobs/{job}/decisions", {"a": rows[-1][0], "b": rows[-1][1], "verdict": "different"})
    for pair in ben.api("POST", f"jobs/{job}/review?pile=sample&count=3")["pairs"]:
        a, b = pair["a"], pair["b"]
        same = a["values"]["date_of_birth"] == b["values"]["date_of_birth"]
        answer = {"a": a["row"], "b": b["row"], "verdict": "same" if same else "different"}
        ben.api("POST", f"jobs/{job}/decisions", answer | {"reason": "sample"})
    ada.wait_for(job)


def look_around(person):
    """Everything that the API shows this person, by its address."""
    seen = {}

    def look(path):
        seen[path] = person.api("GET", path)
        return seen[path]

    look("teams")
    for kind in ("datasets", "jobs"):
        for line in look(kind):
            address = f"{kind}/{line['id']}"
            detail = look(address)
            if person.request("GET", f"{address}/shares").ok:
                look(f"{address}/shares")
            if kind == "datasets":
                look(f"{address}/rows?limit=1000")
                continue
            look(f"{address}/decisions")
            for name in detail["files"]:
                if name.endswith(".json"):
                    look(f"{address}/files/{name}")
    for line in look("experiments"):
        look(f"experiments/{line['id']}")
    supporters.look_around(look)
    return seen


def _without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def pack_home(home, path):
    """Without the ballast, which is 8 MB of noise that a server makes again."""
    with tarfile.open(path, "w:xz") as archive:
        for item in sorted(home.iterdir()):
            if item.name != "ballast":
                archive.add(item, item.name, filter=_without_owner)


def make(stack, folder):
    make_lists(stack, folder)
    stack.output_of("link", folder / "january.csv", "--id", "id", "--also", "model", "--out", "linked")
    for name in (*RECORDED_FILES, "merged.csv", "entities.csv"):
        shutil.copy(stack.folder / "linked" / name, folder)
    supporters.make_files(stack, folder, _without_owner)

    stack.serve()
    people = make_accounts(stack)
    ada = people["ada"]
    january = make_jobs(stack, folder, ada, people["ben"])
    supporters.make_on_site(stack, ada)
    stack.server.stop()

    stack.serve("--workers", "0", port=stack.port)
    record = {
        "tokens": {name: person.token for name, person in people.items()},
        "seen": {name: look_around(person) for name, person in people.items()},
        "queued": new_job(ada, "Queued", january, {"method": "tolerance"}),
    }
    ada.api("POST", f"jobs/{record['queued']}/run")
    record["audit"] = ada.api("GET", "audit?limit=1000")["items"]
    stack.output_of("backup", "backup.tar")
    stack.server.stop()

    (folder / "record.json.xz").write_bytes(lzma.compress(json.dumps(record).encode()))
    (folder / "backup.tar.xz").write_bytes(lzma.compress((stack.folder / "backup.tar").read_bytes()))
    pack_home(stack.home, folder / "home.tar.xz")


if __name__ == "__main__":
    program, destination = (Path(argument).absolute() for argument in sys.argv[1:])
    destination.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, Stack(Path(scratch), str(program)) as installation:
        make(installation, destination)
