"""A charity's four lists, from their upload to a mailing file that it can send."""

import re
from collections import Counter
from decimal import Decimal

import pytest
from playwright.sync_api import expect
from rapidfuzz.distance import OSA

from linkwright.tables.read import read_table
from tests.paths import SHARED
from tests.system.browser.actions import (
    begin_job,
    check_usable,
    csv_rows,
    download,
    press,
    upload,
    wait_for_result,
)

CHARITY = SHARED / "scenarios" / "charity"
FILES = ("crm", "events", "donations", "newsletter")

pytestmark = pytest.mark.skipif(not CHARITY.exists(), reason="The charity's files are not here.")


def lines(name):
    return read_table(CHARITY / f"{name}.csv").cells.to_pylist()


def known_rows():
    """Every row of the four files in turn, with its true person and household."""
    truth, rows = {line["id"]: line for line in lines("truth")}, []
    for name in FILES:
        for number, row in enumerate(lines(name), 1):
            own_id = f"N{number}" if name == "newsletter" else next(iter(row.values()))
            address = row.get("billing_address") or f"{row.get('Address 1', '')} {row.get('Postcode', '')}"
            rows.append(row | truth[own_id] | {"address": address.strip()})
    return rows


def f1(rows, found, true):
    def pairs(*columns):
        sizes = Counter(tuple(row[column] for column in columns) for row in rows)
        return sum(size * (size - 1) for size in sizes.values())

    return 2 * pairs(found, true) / (pairs(found) + pairs(true))


def listed_people(rows):
    """The true people whom the suppression list names at an address of theirs, with at most one slip."""
    people = set()
    for line in lines("suppression"):
        there = [row for row in rows if row["address"].endswith(line["postcode"])]
        names = {
            (row["person"], row.get("card_name") or f"{row['First Name']} {row['Surname']}") for row in there
        }
        people |= {person for person, name in names if OSA.distance(name.lower(), line["name"].lower()) <= 1}
    return people


def settle(page, *buttons):
    press(page, *buttons)
    wait_for_result(page)
    check_usable(page)


def test_a_charity_gets_one_list_its_totals_and_a_mailing_file(page):
    first, *others = (CHARITY / f"{name}.csv" for name in FILES)
    begin_job(page, "Link two or more files", first)
    for path, button in zip(others, ["Add another file", "Add another file", "Next"], strict=True):
        upload(page, path)
        expect(page.get_by_role("heading", name=f"How {path.name} was read")).to_be_visible()
        press(page, button)
    settle(page, "Next", "Next", "Run")

    settle(page, "Merged list", "Merge rules")
    page.get_by_role("group", name="amount", exact=True).get_by_label("Keep").select_option(label="The total")
    settle(page, "Use these rules", "Suppression")
    upload(page, CHARITY / "suppression.csv")
    settle(page, "Leave them out")
    expect(page.get_by_role("heading", name="merged rows are suppressed")).to_be_visible()
    settle(page, "Mailing")
    settle(page, "Make the mailing file")
    expect(page.get_by_role("cell", name="Arthur and Eleanor Martin")).to_be_visible()
    settle(page, "Left out")
    settle(page, "Merge plan", "Make the merge plan")
    expect(page.get_by_role("link", name="keep_id")).to_be_visible()

    settle(page, "Merged rows")
    with page.expect_navigation():
        page.get_by_role("rowheader").first.get_by_role("link").click()
    settle(page, "Edit this row by hand")
    page.get_by_label("First Name").fill("Art")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    wait_for_result(page)
    expect(page.get_by_text("edited by hand")).to_be_visible()
    settle(page, "Downloads", "Make these files")

    def table(title):
        return csv_rows(download(page, re.compile(f"^{title} as CSV")))

    rows = [row | found for row, found in zip(known_rows(), table("Each row's household"), strict=True)]
    assert f1(rows, "entity_id", "person") >= 0.97
    with_address = [row for row in rows if row["address"]]
    assert f1(with_address, "household_id", "household") >= 0.95
    assert f1({row["person"]: row for row in with_address}.values(), "household_id", "household") >= 0.95

    merged = {row["entity_id"]: row for row in table("The merged list")}
    columns = next(iter(merged.values())).keys()
    assert {"First Name", "Surname", "Address 1", "Postcode", "Email", "Mobile"} <= columns
    assert not {"Attendee", "card_name", "Name", "E-mail", "billing_address", "Home Zip"} & columns
    assert sum(Decimal(row["amount"] or 0) for row in merged.values()) == 1_153_755

    opted_out = [row for row in rows if row.get("Mail Opt Out") == "Y"]
    assert {merged[row["entity_id"]]["Mail Opt Out"] for row in opted_out} == {"Y"}
    letters = table("The mailing file")
    assert letters[0]["salutation"] == "Art and Eleanor Martin"
    assert len({row["household_id"] for row in letters}) == len(letters) > 1000
    mailed = {entity for row in letters for entity in row["entity_ids"].split(" | ")}
    listed, not_to_mail = listed_people(with_address), {row["person"] for row in opted_out}
    assert (len(not_to_mail), len(listed) > 50) == (179, True)
    assert not {row["person"] for row in with_address if row["entity_id"] in mailed} & (listed | not_to_mail)
    assert len(table("Who is on a suppression list, and why")) < 1.2 * len(listed)
    assert table("File A with entity_id added") == [
        row | {"entity_id": found["entity_id"]} for row, found in zip(lines("crm"), rows, strict=False)
    ]
