"""The charity's four files, and what its systems export a month later."""

import csv
import io
from collections import defaultdict

import pytest

from tests.paths import SHARED

FOLDER = SHARED / "scenarios/charity"
IDS = {"crm": "Constituent ID", "donations": "charge_id", "events": "Order #", "newsletter": None}
NEWCOMER = {"First Name": "Ottoline", "Surname": "Quarrie", "Email": "oquarrie@example.org"}


def first_month():
    """Each source's file, by its name."""
    if not FOLDER.exists():
        pytest.skip("The charity's files are not here.")
    return {name: FOLDER / f"{name}.csv" for name in IDS}


def second_month(folder):
    """Each source's new file, whether it has only new rows, and how many it adds, changes and deletes."""
    crm, donations, events, newsletter = (_read(path) for path in first_month().values())
    gone = crm[7::60]
    moved = [row for row in crm[11::45] if row not in gone]
    for number, row in enumerate(moved):
        row |= {
            "Address 1": f"{number + 1} Orchard Rise",
            "Town": "Ambleforth",
            "Postcode": f"ZE{number} 7QJ",
        }
    blank = dict.fromkeys(crm[0], "")
    newcomers = [blank | NEWCOMER | {"Constituent ID": "C900000", "Town": "Ambleforth", "DOB": "02/03/1971"}]
    newcomers += [row | {"Constituent ID": f"C9000{n + 1:02}"} for n, row in enumerate(crm[3:400:40])]
    gifts = [
        row | {"charge_id": f"ch_9{n:04}", "created": "2027-01-15"} for n, row in enumerate(donations[::50])
    ]
    for row in events[::30]:
        row["Cell Phone"] = ""
        row["Event"] = "Gala 2027"
    left = [row for row in newsletter[5::70] if newsletter.count(row) == 1]
    subscribers = [row for row in newsletter if row not in left]
    subscribers.insert(0, {"Email Address": NEWCOMER["Email"], "Name": "Ottoline Quarrie"})
    exports = {
        "crm": (
            [row for row in crm if row not in gone] + newcomers,
            False,
            (len(newcomers), len(moved), len(gone)),
        ),
        "donations": (gifts, True, (len(gifts), 0, 0)),
        "events": (events, False, (0, len(events[::30]), 0)),
        "newsletter": (subscribers, False, (1, 0, len(left))),
    }
    return {name: (_write(rows, folder / f"{name}-2.csv"), *rest) for name, (rows, *rest) in exports.items()}


def crosswalk(content):
    """The entity of each (source, id), from the bytes of entities.csv."""
    lines = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    found = {(line["source"], line["id"]): line["entity_id"] for line in lines}
    assert len(found) == len(lines)
    return found


def assert_ids_are_kept(before, after, retired):
    """Every entity with a row left has its id, or has been joined with one that it now redirects to."""
    successor = {line["entity_id"]: line["merged_into"] for line in retired}
    now = defaultdict(set)
    for record in before.keys() & after.keys():
        now[before[record]].add(after[record])
    joined = {old for old, ids in now.items() if old not in ids}
    assert {old for old in joined if successor.get(old) not in now[old]} == set()
    assert len(joined) < len(now) / 100
    assert set(before.values()) - set(after.values()) <= successor.keys()
    assert not successor.keys() & set(after.values())
    assert sum(before[record] == after[record] for record in before.keys() & after.keys()) > 0.98 * len(
        before
    )


def _read(path):
    content = path.read_bytes()
    text = content.decode("cp1252" if path.stem == "crm" else "utf-8-sig")
    return list(csv.DictReader(io.StringIO(text), delimiter=";" if path.stem == "events" else ","))


def _write(rows, path):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path
