"""Three files of invented supporters, and what a release from 0.2.0 on makes of them.

The phone numbers are from the ranges that are set aside for fiction.
"""

import csv
import json
import shutil
import subprocess
import tarfile
from pathlib import Path

SECRET = "only-for-these-fixtures"
SOURCES = ("crm", "web", "shop")
COLUMNS = ("id", "given_name", "surname", "date_of_birth", "address", "city", "email", "phone")
HEADERS = {
    "crm": COLUMNS,
    "web": ("id", "First name", "Last name", "DOB", "Street", "Town", "E-mail", "Mobile"),
    "shop": COLUMNS,
}
# The fields of each encoded file. With only two, a change to the standard form of either shows.
ENCODINGS = {"all": [], "contacts": ["--fields", "email,phone"]}

ANN = "Ann,Quarrie,1961-04-03,4 Alder Row,Mossdale,ann.quarrie@example.org"
TOM = "Thomas,Quistorp,1983-11-27,71 Birch Walk,Mossdale,tq@example.com"
ERASED = "Odile,Vantongeren,1974-08-19,9 Cedar Yard,Mossdale,odile.v@example.net"
PLANTED = {
    "crm": [
        f"C1,{ANN},020 7946 0321",
        f"C2,{TOM},(617) 555-0142",
        f"C3,{ERASED},020 7946 0999",
        "C4,Maud,Ellery,1950-02-11,2 Damson Close,Mossdale,maud@example.org,+44 7700 900123",
        "C5,Jo,Fenwick,1990-06-30,5 Elm Court,Mossdale,fenwicks@example.org,0161 496 0555",
    ],
    "web": [
        f"W1,{ANN},+44 20 7946 0321",
        f"W3,{ERASED},+44 (0)20 7946 0999",
        "W5,Jo,Fenwick,1990-06-30,5 Elm Court,Mossdale,fenwicks@example.org,+44 161 496 0555",
    ],
    "shop": [f"S2,{TOM},+1 617 555 0142", "S4,Peggy,Northcott,,88 Fir Hill,Mossdale,,"],
}
# Only decisions make the first pair one entity, and the second two.
JOINED, PARTED = (("crm", "C4"), ("shop", "S4")), (("crm", "C5"), ("web", "W5"))
VOCABULARY = [{"kind": "synonym", "text": "Mossdale Town", "means": "Mossdale"}]
RULES = {"never_link": "date_of_birth not within 20 years", "always_link": "email + date_of_birth"}

_IN_PYTHON = f"""
import linkwright

files = [name + ".csv" for name in {SOURCES}]
job = linkwright.link(*files, id="id", vocabulary={VOCABULARY}, **{RULES})
job.save_job("saved-job.linkwright")
job.save("saved", also=["model"])
with linkwright.open_list("list") as people:
    for name, file in zip({SOURCES}, files):
        people.load(name, file, id="id")
    people.configure(vocabulary={VOCABULARY}, never_link={RULES["never_link"]!r})
    people.decide(*{JOINED}, "same")
    people.decide(*{PARTED}, "different")
    people.edit(people.entity_id_of("crm", "C1"), "city", "Upper Mossdale")
    people.put("web", "W9", {{"First name": "Ivo", "Last name": "Garrick", "Mobile": "0113 496 0777"}})
    people.erase("crm", "C3")
    people.export("exported")
"""


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def spelt(number, source):
    """Spell the phone with this number: a British or an American one, in the source's own way."""
    british = {"crm": "020 7946 0{:03}", "web": "+44 20 7946 0{:03}", "shop": "02079460{:03}"}
    american = {"crm": "(202) 555-01{:02}", "web": "+1 202 555 01{:02}", "shop": "202-555-01{:02}"}
    return british[source].format(number) if number % 4 else american[source].format(number // 4)


def write_files(generated, folder):
    """Deal a generated list with duplicates into the three files, and add the planted people."""
    phones, rows = {}, {source: [line.split(",") for line in PLANTED[source]] for source in SOURCES}
    for position, row in enumerate(read_csv(generated)):
        source = ("crm", "web", "crm", "shop", "web")[position % 5]
        if digits := "".join(filter(str.isdigit, row["phone"])):
            row["phone"] = spelt(phones.setdefault(digits[-10:], len(phones)), source)
        name = "".join(filter(str.isalpha, row["given_name"] + row["surname"])).lower()
        row["email"] = f"{name}@example.org" if position % 3 else ""
        rows[source].append([row[column] for column in COLUMNS])
    for source in SOURCES:
        with (folder / f"{source}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([HEADERS[source], *rows[source]])


def encode(stack, file, encoding):
    """Return the name of the encoded file, which lies in the stack's folder."""
    (stack.folder / "secret.txt").write_text(SECRET)
    name, options = f"{file.stem}-{encoding}.csv", ["--secret-file", "secret.txt", *ENCODINGS[encoding]]
    stack.output_of("encode", file, "--id", "id", "--out", name, *options)
    return name


def make_files(stack, folder, without_owner):
    """Write the three files into the stack's folder, and pack all that is made of them without a server."""
    scratch = stack.folder
    stack.output_of("generate", 150, "--seed", 3, "--duplicates", 0.4, "--out", "three")
    write_files(scratch / "three/a.csv", scratch)
    subprocess.run([Path(stack.program).with_name("python"), "-c", _IN_PYTHON], cwd=scratch, check=True)
    names = [*(f"{source}.csv" for source in SOURCES), "saved-job.linkwright", "saved", "list", "exported"]
    for encoding in ENCODINGS:
        encoded = [encode(stack, Path(f"{source}.csv"), encoding) for source in ("crm", "web")]
        stack.output_of("link", *encoded, "--out", "encoded")
        shutil.copy(scratch / "encoded/links.csv", scratch / f"links-{encoding}.csv")
        names += [*encoded, f"links-{encoding}.csv"]
    with tarfile.open(folder / "supporters.tar.xz", "w:xz") as archive:
        for name in names:
            archive.add(scratch / name, name, filter=without_owner)


def as_json(pair):
    return {side: {"source": source, "id": own_id} for side, (source, own_id) in zip("ab", pair, strict=True)}


def make_on_site(stack, ada):
    """Make a job of the three files and a list of that job, and then erase one person from all of them."""
    datasets = [ada.upload(stack.folder / f"{source}.csv") for source in SOURCES]
    ada.api("POST", f"datasets/{datasets[1]}/quality?wait=200")
    ada.api("POST", "vocabularies", {"name": "Towns", "entries": VOCABULARY})
    spec = {"id": "id", "vocabulary": VOCABULARY, "never_link": RULES["never_link"]}
    job = ada.api("POST", "jobs", {"name": "Three files", "datasets": datasets, "spec": spec})["id"]
    ada.run(job)
    ada.run(job)
    ann = next(row["entity_id"] for row in ada.table(job, "entities") if row["id"] == "C1")
    ada.api("POST", f"jobs/{job}/edits", {"entity_id": ann, "values": {"city": "Upper Mossdale"}})
    ada.wait_for(job)

    kept = ada.api("POST", "lists?wait=200", {"job": job, "name": "Supporters", "sources": SOURCES})["id"]
    ada.api("POST", f"lists/{kept}/shares", {"team": "Office", "role": "viewer"})
    ada.api("POST", f"lists/{kept}/decisions", as_json(JOINED) | {"verdict": "same"})
    ada.api("POST", f"lists/{kept}/decisions", as_json(PARTED) | {"verdict": "different"})
    ivo = {"First name": "Ivo", "Last name": "Garrick", "Mobile": "0113 496 0777"}
    ada.api("PUT", f"lists/{kept}/sources/web/records/W9", ivo)

    found = ada.api("POST", "requests?wait=200", {"words": "Vantongeren"})
    chosen = [record["number"] for record in found["records"] if record["sure"]]
    erased = ada.api("POST", f"requests/{found['id']}/erase?wait=200", {"records": chosen})
    assert (len(chosen), erased["status"]) == (3, "erased"), json.dumps(erased)


def look_around(look):
    """Look at the lists, vocabularies and requests."""
    for line in look("lists"):
        address = f"lists/{line['id']}"
        for part in ("", "/changes", "/history", "/settings", "/operations", "/review"):
            look(address + part)
        for name in ("entities", "merged", "retired"):
            look(f"{address}/files/{name}.json")
    for kind in ("vocabularies", "requests"):
        for line in look(kind)["items"]:
            look(f"{kind}/{line['id']}")
