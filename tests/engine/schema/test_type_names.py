"""The engine goes by what a column type declares, and never by which type it is."""

import ast
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import linkwright
from linkwright.schema import COLUMN_TYPES, choosable_types
from tests.engine.people import people
from tests.engine.schema.lists import between, day, invented, one_of, street, with_repeats
from tests.engine.test_registers import parish

ROOT = Path(linkwright.__file__).parents[1]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
BUILT_IN = list(COLUMN_TYPES)


def type_names_in(source):
    """Return the names of types that are compared with, looked up as or passed for a type's name."""

    def holds_type_name(node):
        written = ast.unparse(node)
        return written != "self.kind" and written.endswith(
            ("kind", "kind.name", "type.name", "type_name", "['kind']")
        )

    suspects = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Compare | ast.BoolOp):
            operands = node.values if isinstance(node, ast.BoolOp) else [node.left, *node.comparators]
            suspects += operands if any(map(holds_type_name, operands)) else []
        elif isinstance(node, ast.Subscript) and ast.unparse(node.value) == "COLUMN_TYPES":
            suspects.append(node.slice)
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "type_named":
            suspects += node.args
        elif isinstance(node, ast.keyword) and node.arg == "kind":
            suspects.append(node.value)
    texts = {each.value for node in suspects for each in ast.walk(node) if isinstance(each, ast.Constant)}
    return texts & {kind.name for kind in BUILT_IN}


@pytest.mark.parametrize(
    "source",
    [
        'field.type.name == "phone"',
        'column.kind not in ("x", "phone")',
        'COLUMN_TYPES["phone"]',
        'type_named(column.kind or "phone")',
        'Column(kind="phone")',
    ],
)
def test_a_type_s_name_is_found_in_source(source):
    assert type_names_in(source) == {"phone"}


@pytest.mark.full
def test_no_source_outside_the_types_names_one():
    paths = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    outside = [path for path in paths if not {"types", "migrations"} & set(path.relative_to(ROOT).parts)]
    assert len(outside) > 300
    assert {(path.name, name) for path in outside for name in type_names_in(path.read_text())} == set()


def supporters():
    """One file with the parts of names and addresses, one with the wholes, and one of contact details."""
    parts = people(300, 2)[0].drop(columns="id")
    parts = parts.assign(email=(parts.given_name + "." + parts.surname + "@example.org").str.lower())
    wholes = pd.DataFrame(
        {
            "Name": "Dr " + parts.given_name + " " + parts.surname,
            "Born": parts.date_of_birth,
            "Address": parts.address + ", " + parts.city + " " + parts.postcode,
        }
    )
    return parts[:220], wholes[120:], parts[["surname", "phone", "email"]][::3]


def firms():
    rows = invented(
        150,
        company=lambda fake: f"{fake.last_name()} {fake.random_element(['Foods', 'Cars', 'No 2'])} Ltd",
        address=street,
        website=lambda fake: f"www.{fake.domain_name()}",
        vat_number=lambda fake: fake.numerify("GB%########"),
        latitude=lambda fake: f"{fake.random.uniform(50, 54):.5f}",
        longitude=lambda fake: f"{fake.random.uniform(-3, 1):.5f}",
        joined=day(2010, 2020),
    )
    return (with_repeats(rows, 40, joined=day(2010, 2020), website=one_of("")),)


def products():
    def title(fake):
        return f"{fake.word()} {fake.word()} desk lamp {fake.bothify('?%#')} {one_of('red', 'navy')(fake)}"

    rows = invented(150, title=title, price=between(5, 90), description=lambda fake: fake.sentence())
    return (with_repeats(rows, 40, price=between(5, 90)),)


def homes():
    rows = invented(
        150, street=street, flat=between(1, 4), town=one_of("Ely", "Rye"), zip=lambda fake: fake.zipcode()
    )
    return (with_repeats(rows, 40, flat=between(1, 4)),)


TABLES = {
    supporters: ("households", "mailing"),
    firms: ("related",),
    products: (),
    homes: (),
    parish: (),
}


def outputs_of(files):
    job = linkwright.link(*files())
    tables = {name: job.table(name) for name in ("links", "entities", "merged", *TABLES[files])}
    return tables, [column["kind"] for column in job.summary["spec"]["columns"]]


with_built_in_types = cache(outputs_of)


def rename_all(monkeypatch):
    copies = [replace(kind, name=f"copy-{kind.name}") for kind in BUILT_IN]
    monkeypatch.setitem(vars(COLUMN_TYPES), "_by_name", {kind.name: kind for kind in copies})


def register_copies(monkeypatch):
    """Register a copy of each type but the plain ones, which is recognised before its original."""
    monkeypatch.setitem(vars(COLUMN_TYPES), "_by_name", {kind.name: kind for kind in BUILT_IN})
    monkeypatch.setattr(COLUMN_TYPES, "_added", set())
    for kind in choosable_types():
        if not kind.is_plain:
            linkwright.register(replace(kind, name=f"copy-{kind.name}", rank=kind.rank - 0.5))


@pytest.mark.full
@pytest.mark.parametrize("change", [rename_all, register_copies])
@pytest.mark.parametrize("files", TABLES)
def test_copies_of_the_types_under_other_names_give_the_same_outputs(files, change, monkeypatch):
    expected, kinds = with_built_in_types(files)
    assert (expected["links"].decision == "link").sum() >= 10
    change(monkeypatch)
    found, copied_kinds = outputs_of(files)
    assert copied_kinds != kinds
    assert [name.removeprefix("copy-") for name in copied_kinds] == kinds
    for name, table in expected.items():
        pd.testing.assert_frame_equal(found[name], table, obj=name)


@pytest.mark.full
def test_a_list_of_renamed_types_splits_a_name_and_matches_alike(tmp_path, monkeypatch):
    parts, wholes, _ = supporters()

    def matches(folder):
        kept = linkwright.open_list(tmp_path / folder)
        kept.load("crm", parts)
        found = [kept.match(record) for record in wholes[:15].to_dict("records")]
        return [[(each.entity_id, each.probability) for each in own] for own in found]

    expected = matches("built-in")
    assert sum(map(bool, expected)) >= 12
    rename_all(monkeypatch)
    assert matches("renamed") == expected
